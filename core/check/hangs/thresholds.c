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

gboolean clew_rank_is_at_large(const ClewHistory *history, guint32 pid) {
    ClewRankState state = clew_rank_end_state(history, pid);
    if (state != CLEW_RANK_IN_CALL)
        return state == CLEW_RANK_UNKNOWN || state == CLEW_RANK_OUTSIDE_MPI;
    double n_polls = (double)clew_history_exit_state(history, pid).n_polls;
    double silence = clew_seconds_silent(history, pid);
    if (n_polls > 0 && (silence < SETTLED_SECONDS || n_polls < silence * SPINNING_POLLS_A_SECOND))
        return TRUE;
    return MAX(clew_count_threads(history, pid, FALSE),
               clew_history_exit_state(history, pid).n_untraced_threads) >
           clew_count_threads(history, pid, TRUE);
}

/* A rank that has got through this line before, with as much data, may be about to again. */
static gboolean got_through_before(const ClewHistory *history, ClewEvent row) {
    guint32 pid = clew_history_pid(history, row);
    for (ClewEvent event = history->first[pid + 1]; event-- > history->first[pid];)
        if (!(history->flags[event] & CLEW_FLAG_PENDING) &&
            clew_history_code(history, CLEW_FIELD_SITE, event) ==
                clew_history_code(history, CLEW_FIELD_SITE, row) &&
            clew_history_code(history, CLEW_FIELD_BYTES, event) >=
                clew_history_code(history, CLEW_FIELD_BYTES, row))
            return TRUE;
    return FALSE;
}

double clew_untraced_threshold(const ClewCheckContext *context) {
    return CERTAIN_SECONDS + (double)context->largest_untraced_transfer / SLOWEST_BYTES_A_SECOND;
}

/* A table that calls a row pending, and says no more, is taken at its word. */
gboolean clew_block_is_settled(const ClewCheckContext *context, const ClewBlock *block) {
    const ClewHistory *history = context->history;
    guint32 pid = clew_history_pid(history, block->row);
    if (block->is_untraced)
        return clew_seconds_silent(history, pid) >= clew_untraced_threshold(context);
    if (block->hold == CLEW_HOLD_FIRM || clew_end_fate_of(history, pid) == CLEW_FATE_UNKNOWN)
        return TRUE;
    double silence = clew_seconds_silent(history, pid);
    return silence < 0 ? !got_through_before(history, block->row) : silence >= SETTLED_SECONDS;
}

/* A loop that polls may also be watching the clock. */
gboolean clew_block_is_certain(const ClewHistory *history, const ClewBlock *block) {
    guint32 pid = clew_history_pid(history, block->row);
    return !block->is_untraced && clew_seconds_silent(history, pid) >= CERTAIN_SECONDS &&
           clew_history_exit_state(history, pid).n_polls == 0 &&
           clew_count_threads(history, pid, FALSE) == 1;
}
