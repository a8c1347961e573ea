/* Links rows: in turn as MPI does, or in Clew's own archives as their attributes say. */
#include "formats/otf2/reader.h"

#define CONTRADICTIONS "events whose ids contradict each other"

static void note_outsider(const ClewOtf2Reader *reader, const ClewOtf2Comm *comm) {
    guint32 pid = reader->rank.pid;
    gpointer key = GUINT_TO_POINTER(comm->key);
    GArray *ranks = g_hash_table_lookup(reader->shared->outsiders, key);
    if (!ranks)
        g_hash_table_insert(reader->shared->outsiders, key, ranks = clew_ids_new());
    if ((ranks->len == 0 || clew_ids_get(ranks, ranks->len - 1) != pid) &&
        !clew_ids_contain(comm->groups[0], pid) && !clew_ids_contain(comm->groups[1], pid))
        clew_ids_add(ranks, pid);
}

static void use_comm(const ClewOtf2Reader *reader, ClewOtf2Comm *comm) {
    if (comm->n_self_sides > 0)
        note_outsider(reader, comm);
    if (comm->is_used || comm->is_self)
        return;
    comm->is_used = TRUE;
    if (!g_hash_table_add(reader->shared->used_comms, GUINT_TO_POINTER(comm->name)))
        return;
    const GArray *second = comm->groups[1];
    ClewComm entry = {comm->name,
                      second ? g_array_copy(comm->groups[0]) : g_array_ref(comm->groups[0]),
                      .kind = comm->key & CLEW_OTF2_WINDOW_KEY ? CLEW_OBJECT_WINDOW
                              : comm->key & CLEW_OTF2_FILE_KEY ? CLEW_OBJECT_FILE
                                                               : CLEW_OBJECT_COMM,
                      .parent = comm->parent};
    if (second) {
        entry.n_first_group = second->len > 0 ? entry.members->len : 0;
        g_array_append_vals(entry.members, second->data, second->len);
    }
    clew_builder_add_comm(reader->shared->builder, entry);
}

static void stand_alone(ClewBuilder *builder, guint32 row) {
    clew_builder_join(builder, row, clew_builder_new_group(builder));
    clew_builder_add_flags(builder, row, CLEW_FLAG_UNCERTAIN);
}

/* `row` is CLEW_NONE for a member that stands by. */
static void join_in_turn(const ClewOtf2Reader *reader, const ClewOtf2Comm *comm, guint32 row,
                         gboolean may_miss_turns) {
    const ClewOtf2Shared *shared = reader->shared;
    guint64 owner = comm->is_self ? reader->rank.pid + 1 : 0;
    guint32 group =
        may_miss_turns
            ? CLEW_NONE
            : clew_pairing_next_group(shared->pairing, owner << 34 | comm->key, reader->rank.pid);
    if (row != CLEW_NONE && may_miss_turns)
        stand_alone(shared->builder, row);
    else if (row != CLEW_NONE)
        clew_builder_join(shared->builder, row, group);
}

enum { BLOCK = 256 };

typedef struct {
    gint64 places[BLOCK]; /* among the rank's rows, or a ClewTurn */
    gint64 keys[BLOCK];
    ClewEvent rows[BLOCK];
    gint64 tags[BLOCK];
    gint64 peers[BLOCK];
} Turns;

static void read_turns(const ClewOtf2Reader *reader, guint32 first_row, guint32 from,
                       Turns *turns) {
    const ClewHistory *history = reader->shared->builder->history;
    clew_column_read(&reader->parts->columns[CLEW_RANK_TURN], from, BLOCK, turns->places);
    clew_column_read(&reader->parts->columns[CLEW_RANK_TURN_COMM], from, BLOCK, turns->keys);
    for (guint i = 0; i < BLOCK; i++)
        turns->rows[i] = turns->places[i] >= 0 ? first_row + (guint32)turns->places[i] : CLEW_NONE;
    clew_column_gather(clew_history_column(history, CLEW_FIELD_TAG), turns->rows, BLOCK,
                       turns->tags);
    clew_column_gather(clew_history_column(history, CLEW_FIELD_PEER), turns->rows, BLOCK,
                       turns->peers);
}

static inline void take_turn(const ClewOtf2Reader *reader, const ClewOtf2Comm *comm,
                             const Turns *turns, guint i, gboolean may_miss_turns) {
    guint32 row = turns->rows[i];
    guint32 peer = (guint32)turns->peers[i];
    guint64 tag = (guint64)turns->tags[i];
    guint32 pid = reader->rank.pid;
    if (row != CLEW_NONE &&
        clew_history_type(reader->shared->builder->history, row) > CLEW_COLLECTIVE)
        return;
    if (turns->tags[i] == CLEW_NIL_CODE)
        join_in_turn(reader, comm, row, may_miss_turns);
    else if (clew_history_type(reader->shared->builder->history, row) == CLEW_WRITE)
        clew_pairing_send(reader->shared->pairing, &(ClewChannel){pid, peer, tag, comm->key}, row);
    else
        clew_pairing_receive(reader->shared->pairing, &(ClewChannel){peer, pid, tag, comm->key},
                             row);
}

/* Collectives are joined by counting them. Damage spoils the count if it took another thread's
 * records, or the completion of one that had been started. */
static void link_in_turn(const ClewOtf2Reader *reader, guint32 first) {
    gboolean may_miss_turns = reader->rank.is_damaged && reader->rank.has_threads;
    gint64 last_key = CLEW_NIL_CODE;
    ClewOtf2Comm *comm = NULL;
    Turns turns;
    for (guint32 turn = 0; turn < reader->rank.n_turns; turn++) {
        if (turn % BLOCK == 0)
            read_turns(reader, first, turn, &turns);
        gint64 row = turns.places[turn % BLOCK];
        gint64 key = turns.keys[turn % BLOCK];
        if (key != last_key)
            comm = key == CLEW_NIL_CODE ? NULL : clew_otf2_comm(reader->definitions, (guint64)key);
        if (comm && key != last_key)
            use_comm(reader, comm);
        last_key = key;
        if (comm && (row >= 0 || row == CLEW_TURN_STANDS_BY)) {
            take_turn(reader, comm, &turns, turn % BLOCK, may_miss_turns);
        } else if (row == CLEW_TURN_OPEN_RECEIVE) {
            clew_builder_add_gap(reader->notes, "receives whose completion was not recorded", 1);
            clew_bits_set(reader->shared->lacks_receives, reader->rank.pid);
        } else if (row == CLEW_TURN_OPEN_COLLECTIVE) {
            clew_builder_add_gap(reader->notes, "collectives whose completion was not recorded", 1);
            may_miss_turns = reader->rank.is_damaged;
        }
    }
}

static void add_neighbours(const ClewOtf2Reader *reader, guint32 row, ClewQuark list) {
    enum { LEAST_BYTES_OF_A_ROW = 16 };
    ClewFacts *facts = reader->shared->facts;
    facts->budget.n_bytes += LEAST_BYTES_OF_A_ROW;
    if (!list || !clew_rank_budget_holds(&facts->budget) ||
        !clew_facts_read_neighbours(facts, reader->shared->builder, row, clew_quark_text(list)))
        clew_builder_add_gap(reader->notes, "lists of neighbours that are damaged or too long", 1);
}

static guint32 group_of(const ClewOtf2Shared *shared, gint64 instance) {
    guint32 known =
        GPOINTER_TO_UINT(g_hash_table_lookup(shared->groups, GUINT_TO_POINTER(instance)));
    if (!known) {
        known = clew_builder_new_group(shared->builder) + 1;
        g_hash_table_insert(shared->groups, GUINT_TO_POINTER(instance), GUINT_TO_POINTER(known));
        clew_ids_add(shared->last_members, CLEW_NONE);
    }
    return known - 1;
}

static gboolean join_stated(const ClewOtf2Reader *reader, guint32 row, gint64 instance) {
    guint32 group = group_of(reader->shared, instance);
    guint32 *last = &g_array_index(reader->shared->last_members, guint32, group);
    if (*last == reader->rank.pid)
        return FALSE;
    *last = reader->rank.pid;
    clew_builder_join(reader->shared->builder, row, group);
    return TRUE;
}

/* Returns whether the attributes make sense. A receive's link is its send's place in the peer's
 * rows until all ranks are there. */
static inline gboolean link_as_stated(const ClewOtf2Reader *reader, guint32 own, guint32 row) {
    ClewHistory *history = reader->shared->builder->history;
    ClewType type = clew_history_type(history, row);
    gint64 send = clew_otf2_get(reader->parts, CLEW_RANK_SEND, own);
    gint64 instance = clew_otf2_get(reader->parts, CLEW_RANK_INSTANCE, own);
    if (reader->dialect == CLEW_OTF2_OWN_WITH_IDS) {
        gint64 id = clew_otf2_get(reader->parts, CLEW_RANK_ID, own);
        return id == CLEW_NIL_CODE ||
               !clew_table_links_add_numbered(reader->shared->links, row, (guint32)id);
    }
    if (instance != CLEW_NIL_CODE)
        return type != CLEW_WRITE && type <= CLEW_COLLECTIVE && join_stated(reader, row, instance);
    if (send != CLEW_NIL_CODE && type == CLEW_READ)
        history->link[row] = (guint32)send;
    return TRUE;
}

void clew_otf2_link_rank(ClewOtf2Reader *reader, guint32 first) {
    while (reader->shared->first_rows->len <= reader->rank.pid)
        clew_ids_add(reader->shared->first_rows, first);
    if (!reader->dialect) {
        link_in_turn(reader, first);
        return;
    }
    for (guint32 row = 0; row < reader->parts->count; row++) {
        gint64 neighbours = clew_otf2_get(reader->parts, CLEW_RANK_NEIGHBOURS, row);
        if (neighbours != CLEW_NIL_CODE)
            add_neighbours(reader, first + row, (ClewQuark)neighbours);
        if (!link_as_stated(reader, row, first + row))
            clew_builder_add_gap(reader->notes, CONTRADICTIONS, 1);
    }
    const ClewOtf2Rows *others = &reader->parts[CLEW_PART_OTHERS];
    for (guint32 row = 0; row < others->count; row++) {
        gint64 instance = clew_otf2_get(others, CLEW_RANK_INSTANCE, row);
        if (instance != CLEW_NIL_CODE)
            clew_column_set(&others->columns[CLEW_RANK_INSTANCE], row,
                            clew_int(group_of(reader->shared, instance)));
    }
}

void clew_otf2_link_stated(const ClewOtf2Shared *shared) {
    ClewHistory *history = shared->builder->history;
    while (shared->first_rows->len <= clew_builder_count_processes(shared->builder))
        clew_ids_add(shared->first_rows, history->n_rows);
    const guint32 *first = (const guint32 *)shared->first_rows->data;
    for (guint32 row = 0; row < history->n_rows; row++) {
        guint32 place = history->link[row];
        if (place == CLEW_NONE ||
            (history->flags[row] & (CLEW_FLAG_TYPE | CLEW_FLAG_IN_INSTANCE)) != CLEW_READ)
            continue;
        history->link[row] = CLEW_NONE;
        gint64 peer = clew_history_code(history, CLEW_FIELD_PEER, row);
        if (peer == CLEW_NIL_CODE || place >= first[peer + 1] - first[peer])
            continue;
        guint32 send = first[peer] + place;
        if (clew_history_type(history, send) != CLEW_WRITE || history->link[send] != CLEW_NONE) {
            clew_builder_add_gap(shared->builder, CONTRADICTIONS, 1);
            continue;
        }
        history->link[row] = send;
        history->link[send] = row;
    }
}
