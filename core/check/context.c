#include "check/context.h"

ClewCheckContext *clew_check_context_new(const ClewHistory *history, ClewFindingsSoFar *so_far) {
    ClewCheckContext *context = g_new(ClewCheckContext, 1);
    ClewCommIndex *comms = clew_comm_index_new(history);
    *context = (ClewCheckContext){.history = history,
                                  .words = {history, g_ptr_array_new_with_free_func(g_free)},
                                  .so_far = so_far,
                                  .drafts = so_far->drafts,
                                  .loose_ends = clew_loose_ends_new(history),
                                  .comms = comms,
                                  .membership = clew_membership_new(history, comms),
                                  .explanations = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    clew_drafts_resume(context->drafts, &context->words);
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        context->largest_untraced_transfer =
            MAX(context->largest_untraced_transfer,
                clew_history_exit_state(history, pid).largest_transfer);
    return context;
}

void clew_check_context_free(ClewCheckContext *context) {
    g_ptr_array_unref(context->words.texts);
    clew_loose_ends_free(context->loose_ends);
    clew_membership_free(context->membership);
    g_hash_table_unref(context->explanations);
    clew_comm_index_free(context->comms);
    g_free(context->n_calls_by_stack);
    g_free(context);
}

/* A trace that does not say how its processes ended is taken as whole, unless it lists gaps. */
static ClewRankState state_at(const ClewHistory *history, guint32 pid, ClewFate fate) {
    if (fate == CLEW_FATE_UNKNOWN && history->gaps->len > 0)
        return CLEW_RANK_UNKNOWN;
    if (fate == CLEW_FATE_FINISHED)
        return CLEW_RANK_FINISHED;
    if (fate == CLEW_FATE_DIED)
        return CLEW_RANK_DEAD;
    guint n_pending;
    if (clew_history_pending_of(history, pid, &n_pending))
        return CLEW_RANK_IN_CALL;
    return fate == CLEW_FATE_UNKNOWN ? CLEW_RANK_FINISHED : CLEW_RANK_OUTSIDE_MPI;
}

ClewRankState clew_rank_state(const ClewHistory *history, guint32 pid) {
    return state_at(history, pid, history->processes[pid].fate);
}

gboolean clew_ran_on_untraced(const ClewHistory *history, guint32 pid) {
    return clew_history_exit_state(history, pid).untraced_fate != CLEW_FATE_UNKNOWN;
}

ClewFate clew_end_fate_of(const ClewHistory *history, guint32 pid) {
    return clew_ran_on_untraced(history, pid)
               ? (ClewFate)clew_history_exit_state(history, pid).untraced_fate
               : history->processes[pid].fate;
}

ClewRankState clew_rank_end_state(const ClewHistory *history, guint32 pid) {
    return state_at(history, pid, clew_end_fate_of(history, pid));
}

gboolean clew_trusts_order(const ClewHistory *history) {
    return history->gaps->len == 0 || history->attribute_sets->len > 0;
}

gboolean clew_may_reach_strangers(const ClewCheckContext *context, ClewEvent row) {
    const ClewComm *comm = clew_comm_index_find(context->comms, row);
    return comm && comm->has_strangers;
}

static guint count_callers(const ClewCalls *calls, guint32 pid) {
    if (calls->columns[CLEW_CALLS_THREAD].length == 0)
        return 1;
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    for (ClewCall call = calls->first[pid]; call < calls->first[pid + 1]; call++)
        g_hash_table_add(threads, GUINT_TO_POINTER((guint32)MAX(
                                      clew_call_code(calls, CLEW_CALLS_THREAD, call), 0)));
    return g_hash_table_size(threads);
}

guint clew_count_threads(const ClewHistory *history, guint32 pid, gboolean only_pending) {
    if (!only_pending && history->calls.first[pid + 1] > history->calls.first[pid])
        return count_callers(&history->calls, pid);
    if (clew_history_column(history, CLEW_FIELD_THREAD)->width == 0)
        return 1;
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    guint n_pending;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n_pending);
    guint32 n_events = only_pending ? 0 : history->first[pid + 1] - history->first[pid];
    for (guint32 i = 0; i < n_events + n_pending; i++) {
        ClewEvent row = i < n_events ? history->first[pid] + i : pending[i - n_events];
        g_hash_table_add(
            threads, GUINT_TO_POINTER((guint32)clew_history_code(history, CLEW_FIELD_THREAD, row)));
    }
    return g_hash_table_size(threads);
}
