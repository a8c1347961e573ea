#include "formats/parts/carry.h"

#include "history/comm-index.h"
#include "history/dropped.h"

/* A lane of collectives; or with a rank in the key, that member's part in it. */
typedef struct {
    ClewExchangeKey key;
    guint64 reached; /* all turns before this are complete */
    guint64 open;    /* the member's first turn that is not */
    guint64 n_heard; /* members */
    guint64 n_members;
} Lane;

typedef struct {
    const ClewHistory *history;
    const ClewCarrying *carrying;
    guint8 *is_present; /* by rank */
    GHashTable *members;
    GHashTable *lanes;
    Lane *latest;
} Carry;

gboolean clew_is_unfinished_send(const ClewHistory *history, ClewEvent event) {
    if (!clew_history_sends(history, event))
        return FALSE;
    ClewCall end = clew_history_call(history, CLEW_DETAIL_END_CALL, event);
    return end == CLEW_NONE ||
           clew_call_code(&history->calls, CLEW_CALLS_DURATION, end) == CLEW_NIL_CODE;
}

static Lane *find_lane(Carry *carry, GHashTable *table, guint64 lane, guint64 pid) {
    ClewExchangeKey key = {{lane, pid}};
    if (carry->latest && clew_exchange_key_equal(carry->latest, &key))
        return carry->latest;
    carry->latest = g_hash_table_lookup(table, &key);
    if (!carry->latest) {
        carry->latest = g_memdup2(&(Lane){key, .open = G_MAXUINT64}, sizeof(Lane));
        g_hash_table_add(table, carry->latest);
    }
    return carry->latest;
}

static const ClewInstanceTurn *turn_of(const ClewHistory *history, ClewEvent row) {
    guint32 instance = row < history->n_events && !(history->flags[row] & CLEW_FLAG_IN_INSTANCE)
                           ? CLEW_NONE
                           : clew_history_instance_index(history, row);
    return instance < history->dropped->instance_turns->len
               ? &g_array_index(history->dropped->instance_turns, ClewInstanceTurn, instance)
               : NULL;
}

static guint64 count_present(const Carry *carry, const ClewComm *comm) {
    guint64 count = 0;
    for (guint i = 0; comm && i < comm->members->len; i++) {
        guint32 member = clew_ids_get(comm->members, i);
        count += member < carry->history->n_procs && carry->is_present[member];
    }
    return count;
}

static void list_members(Carry *carry) {
    const ClewHistory *history = carry->history;
    g_autoptr(ClewCommIndex) comms = clew_comm_index_new(history);
    CLEW_FOREACH_DROPPED(ClewSkippedTurns, skipped, history, skipped) {
        Lane *member = find_lane(carry, carry->members, skipped->lane, skipped->pid);
        member->reached = MAX(member->reached, skipped->end);
    }
    for (ClewEvent row = 0; row < history->n_operations; row++) {
        const ClewInstanceTurn *own = turn_of(history, row);
        if (!own)
            continue;
        Lane *member = find_lane(carry, carry->members, own->lane, clew_history_pid(history, row));
        ClewCall end = clew_history_call(history, CLEW_DETAIL_END_CALL, row);
        member->reached = MAX(member->reached, own->turn + 1);
        if (end == CLEW_NONE ||
            clew_call_code(&history->calls, CLEW_CALLS_DURATION, end) == CLEW_NIL_CODE)
            member->open = MIN(member->open, own->turn);
        if (member->n_heard++ > 0)
            continue;
        Lane *lane = find_lane(carry, carry->lanes, own->lane, CLEW_NONE);
        if (lane->n_members == 0)
            lane->n_members = count_present(carry, clew_comm_index_find(comms, row));
    }
}

static void merge_lanes(gpointer sum, gconstpointer item) {
    Lane *lane = sum;
    const Lane *other = item;
    lane->open = MIN(lane->open, other->open);
    lane->n_heard += other->n_heard;
    lane->n_members = MAX(lane->n_members, other->n_members);
}

/* Afterwards a lane's `open` is its first turn that some member has not completed. */
static gboolean find_open_turns(Carry *carry, GError **error) {
    g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(Lane));
    GHashTableIter each;
    list_members(carry);
    g_hash_table_iter_init(&each, carry->members);
    for (gpointer key; g_hash_table_iter_next(&each, &key, NULL);) {
        const Lane *member = key;
        merge_lanes(find_lane(carry, carry->lanes, member->key.words[0], CLEW_NONE),
                    &(Lane){.open = MIN(member->reached, member->open), .n_heard = 1});
    }
    g_hash_table_iter_init(&each, carry->lanes);
    for (gpointer lane; g_hash_table_iter_next(&each, &lane, NULL);)
        g_array_append_vals(lanes, lane, 1);
    if (!clew_exchange_sum(carry->carrying->exchange, lanes, merge_lanes, error))
        return FALSE;
    for (guint i = 0; i < lanes->len; i++) {
        const Lane *sum = &g_array_index(lanes, Lane, i);
        find_lane(carry, carry->lanes, sum->key.words[0], CLEW_NONE)->open =
            sum->n_heard < sum->n_members ? 0 : sum->open;
    }
    return TRUE;
}

/* The sender's wait for it is still to be told, if that is not over. */
static inline gboolean is_loose_message(const Carry *carry, ClewEvent event) {
    const ClewHistory *history = carry->history;
    ClewEvent other = history->link[event];
    if (G_LIKELY(other != CLEW_NONE))
        return clew_history_type(history, event) == CLEW_READ &&
               clew_is_unfinished_send(history, other);
    if (carry->carrying->partners && carry->carrying->partners[event])
        return carry->carrying->partners[event] == CLEW_PARTNER_UNFINISHED;
    gint64 peer = clew_history_code(history, CLEW_FIELD_PEER, event);
    return peer >= 0 && peer < history->n_procs && carry->is_present[peer] &&
           !clew_history_is_severed(history, event);
}

static inline gboolean is_loose(Carry *carry, ClewEvent row) {
    const ClewHistory *history = carry->history;
    if (row < history->n_events && !(history->flags[row] & CLEW_FLAG_IN_INSTANCE))
        return clew_history_type(history, row) <= CLEW_READ && is_loose_message(carry, row);
    const ClewInstanceTurn *own = turn_of(history, row);
    return own && own->turn >= find_lane(carry, carry->lanes, own->lane, CLEW_NONE)->open;
}

static void keep(ClewReel *reel, const ClewHistory *history, ClewEvent row) {
    guint32 pid = clew_history_pid(history, row);
    ClewTape *tape = clew_reel_tape(reel, pid);
    tape->kept = tape->kept ? tape->kept : clew_ids_new();
    clew_ids_add(tape->kept, clew_history_start_call(history, row) - history->calls.first[pid]);
}

static void limit(GArray *kept, guint most) {
    if (!kept || kept->len <= most)
        return;
    clew_ids_sort_unique(kept);
    if (kept->len > most)
        g_array_remove_range(kept, most / 2, kept->len - most);
}

gboolean clew_carry_loose_ends(ClewReel *reel, const ClewHistory *history,
                               const ClewCarrying *carrying, GError **error) {
    g_autoptr(GHashTable) members =
        g_hash_table_new_full(clew_exchange_key_hash, clew_exchange_key_equal, g_free, NULL);
    g_autoptr(GHashTable) lanes =
        g_hash_table_new_full(clew_exchange_key_hash, clew_exchange_key_equal, g_free, NULL);
    g_autofree guint8 *is_present = g_malloc0(history->n_procs + 1);
    for (guint i = 0; i < carrying->present->len; i++)
        is_present[MIN(clew_ids_get(carrying->present, i), history->n_procs)] = TRUE;
    Carry carry = {history, carrying, is_present, members, lanes};
    if (!find_open_turns(&carry, error))
        return FALSE;
    for (ClewEvent row = 0; row < history->n_operations; row++)
        if (G_UNLIKELY(is_loose(&carry, row)))
            keep(reel, history, row);
    for (guint i = 0; i < reel->ranks->len; i++)
        limit(clew_reel_tape(reel, clew_ids_get(reel->ranks, i))->kept, carrying->most_kept);
    return TRUE;
}
