#include "check/collectives/membership.h"

#include "diagnostics/words.h"
#include "history/attributes.h"
#include "history/comm-index.h"
#include "history/dropped.h"

struct ClewMembership {
    const ClewHistory *history;
    GHashTable *members;      /* by the code of a communicator */
    GHashTable *pending_rows; /* by instance */
    GHashTable *starter_rows; /* by instance: those whose part is neither event nor pending */
    GArray *world;
    GArray *alone;
    guint32 *instance_of_pending; /* by row - n_events */
    guint32 n_instances;
    gboolean knows_users;
    gboolean has_exceptions;
    guint32 *stamps; /* by rank: the latest listing of the absent that it was present for */
    guint32 stamp;
    const ClewCommIndex *comms;
};

static GHashTable *new_lists(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

static GArray *list_at(GHashTable *lists, gsize key) {
    GArray *list = g_hash_table_lookup(lists, GSIZE_TO_POINTER(key));
    if (!list)
        g_hash_table_insert(lists, GSIZE_TO_POINTER(key), list = clew_ids_new());
    return list;
}

/* A table may number its communicators, and a quark is no number. */
static guint32 comm_key(const ClewHistory *history, ClewEvent row) {
    ClewValue comm = clew_history_get(history, CLEW_FIELD_COMM, row);
    return comm.kind == CLEW_STRING ? comm.string
           : comm.kind == CLEW_NIL  ? 0
                                    : ~(guint32)comm.integer;
}

static void add_listed_comms(ClewMembership *membership) {
    const ClewHistory *history = membership->history;
    for (guint i = 0; i < history->comms->len; i++) {
        const ClewComm *comm = &g_array_index(history->comms, ClewComm, i);
        GArray *members = list_at(membership->members, comm->name);
        for (guint j = 0; j < comm->members->len; j++)
            if (clew_ids_get(comm->members, j) < history->n_procs)
                clew_ids_add(members, clew_ids_get(comm->members, j));
    }
}

static gboolean needs_instance(const ClewHistory *history, ClewEvent row) {
    ClewQuark op = clew_history_quark(history, CLEW_FIELD_OP, row);
    ClewType type = clew_history_type(history, row);
    if (row < history->n_events || clew_history_attributes(history, row))
        return FALSE;
    if (type == CLEW_READ)
        return clew_function_of_op(op)->role == CLEW_CALL_MULTICAST;
    return type == CLEW_COLLECTIVE && (!op || clew_function_of_op(op)->name);
}

/* Ranks beside a root have no row, so on an inter-communicator each root has turns of its own. */
static gsize turn_key(const ClewHistory *history, const ClewCommIndex *comms, ClewEvent row) {
    gint64 root = clew_history_code(history, CLEW_FIELD_PEER, row);
    gboolean by_root =
        root != CLEW_NIL_CODE && clew_comm_is_inter(clew_comm_index_find(comms, row));
    return (by_root ? (gsize)(root + 1) << 32 : 0) | comm_key(history, row);
}

/* Returns how many collectives the process had come to on the row's communicator before. */
static guint take_turn(GHashTable *turns, gsize key) {
    gpointer comm = GSIZE_TO_POINTER(key);
    guint turn = GPOINTER_TO_UINT(g_hash_table_lookup(turns, comm));
    g_hash_table_insert(turns, comm, GUINT_TO_POINTER(turn + 1));
    return turn;
}

/* Only a bundle says which collective a pending call is for. Elsewhere it is the next in turn. */
static void guess_instances(ClewMembership *membership) {
    const ClewHistory *history = membership->history;
    const ClewCommIndex *comms = membership->comms;
    g_autoptr(GHashTable) instances_by_comm = new_lists();
    g_autoptr(GHashTable) turns = g_hash_table_new(NULL, NULL);
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        g_hash_table_remove_all(turns);
        for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++) {
            GArray *instances = clew_history_instance(history, event)
                                    ? list_at(instances_by_comm, turn_key(history, comms, event))
                                    : NULL;
            if (instances && take_turn(turns, turn_key(history, comms, event)) == instances->len)
                clew_ids_add(instances, clew_history_instance_index(history, event));
        }
        guint n;
        const ClewEvent *rows = clew_history_pending_of(history, pid, &n);
        for (guint i = 0; i < n; i++)
            if (needs_instance(history, rows[i]))
                membership->instance_of_pending[rows[i] - history->n_events] =
                    take_turn(turns, turn_key(history, comms, rows[i]));
    }
    for (ClewEvent row = history->n_events; row < history->n_rows; row++) {
        if (!needs_instance(history, row))
            continue;
        guint32 *turn_then_instance = &membership->instance_of_pending[row - history->n_events];
        GArray *instances = list_at(instances_by_comm, turn_key(history, comms, row));
        while (instances->len <= *turn_then_instance)
            clew_ids_add(instances, membership->n_instances++);
        *turn_then_instance = clew_ids_get(instances, *turn_then_instance);
    }
}

static void place_pending(ClewMembership *membership) {
    const ClewHistory *history = membership->history;
    gsize n_pending = history->n_rows - history->n_events;
    membership->n_instances = history->n_instances;
    membership->instance_of_pending = g_new0(guint32, n_pending);
    for (ClewEvent row = history->n_events; row < history->n_rows; row++)
        membership->instance_of_pending[row - history->n_events] =
            clew_history_instance_index(history, row);
    if (n_pending > 0 && history->attribute_sets->len == 0)
        guess_instances(membership);
    for (ClewEvent row = history->n_events; row < history->n_rows; row++)
        if (clew_membership_instance_of(membership, row) != CLEW_NONE)
            clew_ids_add(
                list_at(membership->pending_rows, clew_membership_instance_of(membership, row)),
                row);
}

ClewMembership *clew_membership_new(const ClewHistory *history, const ClewCommIndex *comms) {
    ClewMembership *membership = g_new(ClewMembership, 1);
    *membership = (ClewMembership){history,        new_lists(),
                                   new_lists(),    new_lists(),
                                   clew_ids_new(), clew_ids_new(),
                                   .comms = comms, .stamps = g_new0(guint32, history->n_procs)};
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        clew_ids_add(membership->world, pid);
        membership->has_exceptions |= history->processes[pid].exit.has_raised;
    }
    add_listed_comms(membership);
    place_pending(membership);
    for (ClewEvent row = history->n_rows; row < history->n_operations; row++) {
        guint32 instance = clew_history_instance_index(history, row);
        if (instance != CLEW_NONE &&
            (!clew_history_has_trait(history, row, CLEW_TRAIT_STAND_IN) ||
             g_hash_table_contains(membership->pending_rows, GUINT_TO_POINTER(instance))))
            clew_ids_add(list_at(membership->starter_rows, instance), row);
    }
    return membership;
}

void clew_membership_free(ClewMembership *membership) {
    g_hash_table_unref(membership->members);
    g_hash_table_unref(membership->pending_rows);
    g_hash_table_unref(membership->starter_rows);
    g_array_unref(membership->world);
    g_array_unref(membership->alone);
    g_free(membership->instance_of_pending);
    g_free(membership->stamps);
    g_free(membership);
}

static void add_users(ClewMembership *membership) {
    const ClewHistory *history = membership->history;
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
        if (!g_hash_table_contains(membership->members, key))
            g_hash_table_insert(membership->members, key, g_array_ref(ranks));
    }
    membership->knows_users = TRUE;
}

const GArray *clew_membership_members(ClewMembership *membership, ClewEvent row) {
    guint32 key = comm_key(membership->history, row);
    if (key == 0 || key == clew_intern("world"))
        return membership->world;
    if (key == clew_intern("self"))
        return membership->alone;
    if (!membership->knows_users &&
        !g_hash_table_contains(membership->members, GUINT_TO_POINTER(key)))
        add_users(membership);
    return list_at(membership->members, key);
}

const GArray *clew_membership_members_of(ClewMembership *membership, const ClewComm *comm) {
    return comm->name == clew_intern("world") ? membership->world
                                              : list_at(membership->members, comm->name);
}

guint32 clew_membership_count_instances(const ClewMembership *membership) {
    return membership->n_instances;
}

guint32 clew_membership_instance_of(const ClewMembership *membership, ClewEvent row) {
    const ClewHistory *history = membership->history;
    return row < history->n_events ? clew_history_instance_index(history, row)
                                   : membership->instance_of_pending[row - history->n_events];
}

gboolean clew_call_follows_death(const ClewHistory *history, guint32 pid, ClewCall call) {
    const ClewExitState *exit = &history->processes[pid].exit;
    return exit->has_raised && call - history->calls.first[pid] >= exit->n_calls_before_raising;
}

static gboolean follows_death(const ClewHistory *history, ClewEvent row) {
    return clew_call_follows_death(history, clew_history_pid(history, row),
                                   clew_history_start_call(history, row));
}

void clew_membership_add_starters(const ClewMembership *membership, guint32 instance,
                                  GArray *rows) {
    const GArray *starters =
        g_hash_table_lookup(membership->starter_rows, GUINT_TO_POINTER(instance));
    for (guint i = 0; starters && i < starters->len; i++)
        if (!clew_history_has_trait(membership->history, clew_ids_get(starters, i),
                                    CLEW_TRAIT_STAND_IN))
            clew_ids_add(rows, clew_ids_get(starters, i));
}

void clew_membership_list_present(const ClewMembership *membership, guint32 instance,
                                  GArray *rows) {
    const ClewHistory *history = membership->history;
    const GArray *pending =
        g_hash_table_lookup(membership->pending_rows, GUINT_TO_POINTER(instance));
    ClewInstance events =
        instance < history->n_instances ? history->instances[instance] : (ClewInstance){0};
    g_array_set_size(rows, 0);
    if (events.end > events.first)
        g_array_append_vals(rows, &history->members[events.first], events.end - events.first);
    if (pending)
        g_array_append_vals(rows, pending->data, pending->len);
    for (guint i = rows->len; membership->has_exceptions && i-- > 0;)
        if (follows_death(history, clew_ids_get(rows, i)))
            g_array_remove_index(rows, i);
}

/* A table has no rows for the ranks beside the root of an inter-communicator. */
static gboolean stands_by(const ClewMembership *membership, ClewEvent row, guint32 pid) {
    const ClewHistory *history = membership->history;
    if (clew_history_attributes(history, row))
        return FALSE;
    const ClewComm *comm = clew_comm_index_find(membership->comms, row);
    gint64 root = clew_history_code(history, CLEW_FIELD_PEER, row);
    guint32 group = clew_comm_index_group(membership->comms, comm, root);
    return group != CLEW_NONE && pid != root &&
           clew_comm_index_group(membership->comms, comm, pid) == group;
}

/* A table's multicast may go to any ranks. */
GArray *clew_membership_list_absent(ClewMembership *membership, guint32 instance,
                                    const GArray *present) {
    const ClewHistory *history = membership->history;
    const GArray *members = clew_membership_members(membership, clew_ids_get(present, 0));
    const GArray *starters =
        g_hash_table_lookup(membership->starter_rows, GUINT_TO_POINTER(instance));
    GArray *absent = clew_ids_new();
    ClewEvent first = clew_ids_get(present, 0);
    if (present->len >= members->len || (!clew_history_attributes(history, first) &&
                                         clew_history_type(history, first) != CLEW_COLLECTIVE))
        return absent;
    membership->stamp++;
    for (guint i = 0; i < present->len; i++)
        membership->stamps[clew_history_pid(history, clew_ids_get(present, i))] = membership->stamp;
    for (guint i = 0; starters && i < starters->len; i++)
        membership->stamps[clew_history_pid(history, clew_ids_get(starters, i))] =
            membership->stamp;
    for (guint i = 0; i < members->len; i++)
        if (membership->stamps[clew_ids_get(members, i)] != membership->stamp &&
            !stands_by(membership, first, clew_ids_get(members, i)) &&
            !clew_history_dropped_member(history, instance, clew_ids_get(members, i)))
            clew_ids_add(absent, clew_ids_get(members, i));
    return absent;
}
