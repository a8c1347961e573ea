#include "check/hangs/thresholds.h"

#define SETTLED_SECONDS 0.5
#define CERTAIN_SECONDS 1.0
#define SLOWEST_BYTES_A_SECOND 1e7

/* A loop that polls more slowly than this does other work in between. */
enum { SPINNING_POLLS_A_SECOND = 10000 };

double clew_seconds_silent(const ClewHistory *history, guint32 pid) {
    ClewExitState act = clew_history_exit_state(history, pid);
    return act.seen_until ? (double)MAX(act.seen_until - act.active_until, 0) / 1e9 : -1;
}

gboolean clew_rank_is_moving(const ClewHistory *history, guint32 pid) {
    double silence = clew_seconds_silent(history, pid);
    return silence >= 0 && silence < SETTLED_SECONDS;
}

gboolean clew_rank_polls_slowly(const ClewHistory *history, guint32 pid) {
    double n_polls = (double)clew_history_exit_state(history, pid).n_polls;
    double silence = clew_seconds_silent(history, pid);
    return n_polls > 0 &&
           (silence < SETTLED_SECONDS || n_polls < silence * SPINNING_POLLS_A_SECOND);
}

/* Where nobody looked, only those that have called MPI are known. */
gboolean clew_rank_has_free_thread(const ClewHistory *history, guint32 pid) {
    ClewExitState state = clew_history_exit_state(history, pid);
    if (state.other_threads == CLEW_THREADS_STILL || state.other_threads == CLEW_THREADS_AWAKE)
        return state.other_threads == CLEW_THREADS_AWAKE;
    return MAX(clew_count_threads(history, pid, FALSE), state.n_untraced_threads) >
           clew_count_threads(history, pid, TRUE);
}

gboolean clew_rank_is_at_large(const ClewHistory *history, guint32 pid) {
    ClewRankState state = clew_rank_end_state(history, pid);
    if (state != CLEW_RANK_IN_CALL)
        return state == CLEW_RANK_UNKNOWN || state == CLEW_RANK_OUTSIDE_MPI;
    return clew_rank_polls_slowly(history, pid) || clew_rank_has_free_thread(history, pid);
}

static gpointer site_of(const ClewHistory *history, ClewEvent row) {
    return GUINT_TO_POINTER(clew_history_quark(history, CLEW_FIELD_SITE, row));
}

/* Whether the event that is listed for its site has as many bytes. */
static gboolean is_outdone(const ClewHistory *history, GHashTable *largest, ClewEvent row) {
    gpointer event;
    return g_hash_table_lookup_extended(largest, site_of(history, row), NULL, &event) &&
           clew_history_code(history, CLEW_FIELD_BYTES, GPOINTER_TO_UINT(event)) >=
               clew_history_code(history, CLEW_FIELD_BYTES, row);
}

/* By site: the rank's completed event with the most bytes there. */
static GHashTable *list_largest(const ClewHistory *history, guint32 pid) {
    GHashTable *largest = g_hash_table_new(NULL, NULL);
    for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++)
        if (!(history->flags[event] & CLEW_FLAG_PENDING) && !is_outdone(history, largest, event))
            g_hash_table_insert(largest, site_of(history, event), GUINT_TO_POINTER(event));
    return largest;
}

double clew_untraced_threshold(const ClewCheckContext *context) {
    return CERTAIN_SECONDS + (double)context->largest_untraced_transfer / SLOWEST_BYTES_A_SECOND;
}

/* A table that calls a row pending, and says no more, is taken at its word. Where no time tells, a
 * rank that has got through this line before, with as much data, may be about to again. `largest`
 * is the rank's, and is made on first use. */
static gboolean is_settled(const ClewCheckContext *context, const ClewBlock *block,
                           GHashTable **largest) {
    const ClewHistory *history = context->history;
    guint32 pid = clew_history_pid(history, block->row);
    if (block->is_untraced)
        return clew_seconds_silent(history, pid) >= clew_untraced_threshold(context);
    if (block->hold == CLEW_HOLD_FIRM || clew_end_fate_of(history, pid) == CLEW_FATE_UNKNOWN)
        return TRUE;
    double silence = clew_seconds_silent(history, pid);
    if (silence >= 0)
        return silence >= SETTLED_SECONDS;
    *largest = *largest ? *largest : list_largest(history, pid);
    return !is_outdone(history, *largest, block->row);
}

void clew_release_the_unsettled(const ClewBlockage *blockage) {
    for (guint32 pid = 0; pid < blockage->context->history->n_procs; pid++) {
        g_autoptr(GHashTable) largest = NULL;
        guint n;
        const ClewEvent *rows = clew_history_pending_of(blockage->context->history, pid, &n);
        for (guint i = 0; i < n; i++) {
            guint32 node = clew_blockage_node_of(blockage, &rows[i]);
            if (!is_settled(blockage->context, clew_blockage_block(blockage, node), &largest))
                clew_wait_graph_release(blockage->graph, node, NULL);
        }
    }
}

/* A loop that polls may also be watching the clock. */
static gboolean is_surely_still(const ClewHistory *history, guint32 pid) {
    ClewExitState state = clew_history_exit_state(history, pid);
    return clew_seconds_silent(history, pid) >= CERTAIN_SECONDS && state.n_polls == 0 &&
           state.other_threads == CLEW_THREADS_STILL;
}

/* A rank in doubt also casts doubt on all that it could release, as through a wildcard. */
void clew_find_lasting_blocks(ClewBlockage *blockage) {
    const ClewHistory *history = blockage->context->history;
    blockage->lasting = clew_wait_graph_copy(blockage->graph);
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (blockage->states[pid] == CLEW_RANK_IN_CALL && !is_surely_still(history, pid))
            clew_wait_graph_release(blockage->lasting, pid, NULL);
    CLEW_FOREACH_BLOCK (block, node, blockage)
        if (block->is_untraced)
            clew_wait_graph_release(blockage->lasting, node, NULL);
}

gboolean clew_block_is_certain(const ClewBlockage *blockage, guint32 node) {
    guint32 pid =
        clew_history_pid(blockage->context->history, clew_blockage_block(blockage, node)->row);
    return !clew_wait_graph_is_released(blockage->lasting, node) &&
           !clew_wait_graph_is_released(blockage->lasting, pid);
}
