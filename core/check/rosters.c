#include "check/rosters.h"

#include "check/words.h"
#include "formats/collective-ops.h"
#include "history/ledger.h"

struct ClewRosters {
    const ClewHistory *history;
    GHashTable *members;       /* by the code of a communicator */
    GHashTable *pending_rows;  /* by hub */
    GHashTable *starter_ranks; /* by hub: those with an open request for it */
    GArray *world;
    GArray *alone;
    guint32 *hub_of_pending; /* by row - n_events */
    guint32 n_hubs;
    gboolean knows_users;
    guint32 *stamps; /* by rank: the latest listing of the absent that it was present for */
    guint32 stamp;
};

static GHashTable *new_lists(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

static GArray *list_at(GHashTable *lists, guint32 key) {
    GArray *list = g_hash_table_lookup(lists, GUINT_TO_POINTER(key));
    if (!list)
        g_hash_table_insert(lists, GUINT_TO_POINTER(key), list = clew_ids_new());
    return list;
}

/* A table may number its communicators, and a quark is no number. */
static guint32 comm_key(const ClewHistory *history, ClewEvent row) {
    ClewValue comm = clew_history_get(history, CLEW_FIELD_COMM, row);
    return comm.kind == CLEW_STRING ? comm.string
           : comm.kind == CLEW_NIL  ? 0
                                    : ~(guint32)comm.integer;
}

static void add_listed_comms(ClewRosters *rosters) {
    const ClewHistory *history = rosters->history;
    for (guint i = 0; i < history->comms->len; i++) {
        const ClewComm *comm = &g_array_index(history->comms, ClewComm, i);
        GArray *members = list_at(rosters->members, comm->name);
        for (guint j = 0; j < comm->members->len; j++)
            if (clew_ids_get(comm->members, j) < history->n_procs)
                clew_ids_add(members, clew_ids_get(comm->members, j));
    }
}

static gboolean needs_hub(const ClewHistory *history, ClewEvent row) {
    const char *op = clew_history_text(history, CLEW_FIELD_OP, row);
    ClewType type = clew_history_type(history, row);
    if (row < history->n_events || clew_history_manner(history, row))
        return FALSE;
    if (type == CLEW_READ)
        return clew_collective_op_is_multicast(op);
    return type == CLEW_COLLECTIVE && (!op || clew_collective_op_find(op) >= 0);
}

/* Returns how many collectives the process had come to on the row's communicator before. */
static guint take_turn(const ClewHistory *history, GHashTable *turns, ClewEvent row) {
    gpointer comm = GUINT_TO_POINTER(comm_key(history, row));
    guint turn = GPOINTER_TO_UINT(g_hash_table_lookup(turns, comm));
    g_hash_table_insert(turns, comm, GUINT_TO_POINTER(turn + 1));
    return turn;
}

/* Only a bundle says which collective a pending call is for. Elsewhere it is the next in turn. */
static void guess_hubs(ClewRosters *rosters) {
    const ClewHistory *history = rosters->history;
    g_autoptr(GHashTable) hubs_by_comm = new_lists();
    g_autoptr(GHashTable) turns = g_hash_table_new(NULL, NULL);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        g_hash_table_remove_all(turns);
        for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++) {
            GArray *hubs = clew_history_hub(history, event)
                               ? list_at(hubs_by_comm, comm_key(history, event))
                               : NULL;
            if (hubs && take_turn(history, turns, event) == hubs->len)
                clew_ids_add(hubs, clew_history_hub_index(history, event));
        }
        guint n;
        const ClewEvent *rows = clew_history_pending_of(history, pid, &n);
        for (guint i = 0; i < n; i++)
            if (needs_hub(history, rows[i]))
                rosters->hub_of_pending[rows[i] - history->n_events] =
                    take_turn(history, turns, rows[i]);
    }
    for (ClewEvent row = history->n_events; row < history->n_rows; row++) {
        if (!needs_hub(history, row))
            continue;
        guint32 *turn_then_hub = &rosters->hub_of_pending[row - history->n_events];
        GArray *hubs = list_at(hubs_by_comm, comm_key(history, row));
        while (hubs->len <= *turn_then_hub)
            clew_ids_add(hubs, rosters->n_hubs++);
        *turn_then_hub = clew_ids_get(hubs, *turn_then_hub);
    }
}

static void place_pending(ClewRosters *rosters) {
    const ClewHistory *history = rosters->history;
    gsize n_pending = history->n_rows - history->n_events;
    rosters->n_hubs = history->n_hubs;
    rosters->hub_of_pending =
        g_memdup2(history->ledger->hub_of_pending, n_pending * sizeof(guint32));
    if (n_pending > 0 && history->ledger->manners->len == 0)
        guess_hubs(rosters);
    for (ClewEvent row = history->n_events; row < history->n_rows; row++)
        if (clew_rosters_hub_of(rosters, row) != CLEW_NONE)
            clew_ids_add(list_at(rosters->pending_rows, clew_rosters_hub_of(rosters, row)), row);
}

ClewRosters *clew_rosters_new(const ClewHistory *history) {
    ClewRosters *rosters = g_new(ClewRosters, 1);
    *rosters = (ClewRosters){history,
                             new_lists(),
                             new_lists(),
                             new_lists(),
                             clew_ids_new(),
                             clew_ids_new(),
                             .stamps = g_new0(guint32, history->n_procs)};
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        clew_ids_add(rosters->world, pid);
    add_listed_comms(rosters);
    place_pending(rosters);
    const GArray *requests = history->ledger->open_requests;
    for (guint i = 0; i < requests->len; i++) {
        const ClewOpenRequest *open = &g_array_index(requests, ClewOpenRequest, i);
        if (open->hub != CLEW_NONE)
            clew_ids_add(list_at(rosters->starter_ranks, open->hub), open->pid);
    }
    return rosters;
}

void clew_rosters_free(ClewRosters *rosters) {
    g_hash_table_unref(rosters->members);
    g_hash_table_unref(rosters->pending_rows);
    g_hash_table_unref(rosters->starter_ranks);
    g_array_unref(rosters->world);
    g_array_unref(rosters->alone);
    g_free(rosters->hub_of_pending);
    g_free(rosters->stamps);
    g_free(rosters);
}

static void add_users(ClewRosters *rosters) {
    const ClewHistory *history = rosters->history;
    g_autoptr(GHashTable) users = new_lists();
    for (ClewEvent row = 0; row < history->n_rows; row++) {
        GArray *ranks = list_at(users, comm_key(history, row));
        guint32 pid = clew_history_pid(history, row);
        if (ranks->len == 0 || clew_ids_get(ranks, ranks->len - 1) != pid)
            clew_ids_add(ranks, pid);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, users);
    for (gpointer key, ranks; g_hash_table_iter_next(&iterator, &key, &ranks);) {
        clew_ids_sort_unique(ranks);
        if (!g_hash_table_contains(rosters->members, key))
            g_hash_table_insert(rosters->members, key, g_array_ref(ranks));
    }
    rosters->knows_users = TRUE;
}

const GArray *clew_rosters_members(ClewRosters *rosters, ClewEvent row) {
    guint32 key = comm_key(rosters->history, row);
    if (key == 0 || key == clew_intern("world"))
        return rosters->world;
    if (key == clew_intern("self"))
        return rosters->alone;
    if (!rosters->knows_users && !g_hash_table_contains(rosters->members, GUINT_TO_POINTER(key)))
        add_users(rosters);
    return list_at(rosters->members, key);
}

guint32 clew_rosters_count_hubs(const ClewRosters *rosters) {
    return rosters->n_hubs;
}

guint32 clew_rosters_hub_of(const ClewRosters *rosters, ClewEvent row) {
    const ClewHistory *history = rosters->history;
    return row < history->n_events ? clew_history_hub_index(history, row)
                                   : rosters->hub_of_pending[row - history->n_events];
}

void clew_rosters_list_present(const ClewRosters *rosters, guint32 hub, GArray *rows) {
    const ClewHistory *history = rosters->history;
    const GArray *pending = g_hash_table_lookup(rosters->pending_rows, GUINT_TO_POINTER(hub));
    ClewHub events = hub < history->n_hubs ? history->hubs[hub] : (ClewHub){0};
    g_array_set_size(rows, 0);
    if (events.end > events.first)
        g_array_append_vals(rows, &history->members[events.first], events.end - events.first);
    if (pending)
        g_array_append_vals(rows, pending->data, pending->len);
}

/* Beside the root of an inter-communicator's collective, ranks take part without a row. A table's
 * multicast may go to any ranks. */
static gboolean may_lack_rows(const ClewHistory *history, ClewEvent row) {
    if (!clew_history_manner(history, row))
        return clew_history_type(history, row) != CLEW_COLLECTIVE;
    return clew_history_has_trait(history, row, CLEW_TRAIT_INTER) &&
           clew_history_code(history, CLEW_FIELD_PEER, row) != CLEW_NIL_CODE;
}

GArray *clew_rosters_list_absent(ClewRosters *rosters, guint32 hub, const GArray *present) {
    const ClewHistory *history = rosters->history;
    const GArray *members = clew_rosters_members(rosters, clew_ids_get(present, 0));
    const GArray *starters = g_hash_table_lookup(rosters->starter_ranks, GUINT_TO_POINTER(hub));
    GArray *absent = clew_ids_new();
    if (present->len >= members->len || may_lack_rows(history, clew_ids_get(present, 0)))
        return absent;
    rosters->stamp++;
    for (guint i = 0; i < present->len; i++)
        rosters->stamps[clew_history_pid(history, clew_ids_get(present, i))] = rosters->stamp;
    for (guint i = 0; starters && i < starters->len; i++)
        rosters->stamps[clew_ids_get(starters, i)] = rosters->stamp;
    for (guint i = 0; i < members->len; i++)
        if (rosters->stamps[clew_ids_get(members, i)] != rosters->stamp)
            clew_ids_add(absent, clew_ids_get(members, i));
    return absent;
}
