/* Explains why ranks were left in their calls. It lets go of all that could have gone on, then of
 * each cause in turn: the ranks that a cause frees are its victims. */
#include "check/hangs/hangs.h"

#include "check/hangs/thresholds.h"

static void release_the_able(const ClewBlockage *blockage, guint32 except) {
    const ClewHistory *history = blockage->context->history;
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (pid != except && clew_rank_is_at_large(history, pid))
            clew_wait_graph_release(blockage->graph, pid, NULL);
    CLEW_FOREACH_BLOCK (block, node, blockage)
        if (block->hold == CLEW_HOLD_NONE && clew_history_pid(history, block->row) != except)
            clew_wait_graph_release(blockage->graph, node, NULL);
}

static gboolean charge_mismatches(ClewBlockage *blockage) {
    gboolean found = FALSE;
    CLEW_FOREACH_BLOCK (block, node, blockage) {
        const ClewExplanation *why = block->explanation;
        if (!why)
            continue;
        found = TRUE;
        why->draft->finding->is_certain_hang |=
            why->is_fatal && clew_block_is_certain(blockage, node);
        clew_blockage_charge(blockage, node, why->draft);
    }
    return found;
}

void clew_check_hangs(ClewCheckContext *context) {
    g_autoptr(ClewBlockage) blockage = clew_blockage_new(context);
    release_the_able(blockage, CLEW_NONE);
    clew_find_lasting_blocks(blockage);
    gboolean is_explained = charge_mismatches(blockage);
    is_explained |= clew_report_deaths(blockage);
    clew_release_the_unsettled(blockage);
    if (clew_report_deadlocks(blockage) || is_explained)
        return;
    guint32 killed = clew_find_killed_rank(blockage);
    if (killed == CLEW_NONE) {
        clew_report_unfinished(context, clew_report_stall(context));
        return;
    }
    killed = context->fatal_truncation ? context->truncated_rank : killed;
    g_autoptr(ClewBlockage) again = clew_blockage_new(context);
    release_the_able(again, killed);
    if (context->fatal_truncation) {
        clew_draft_say(context->fatal_truncation,
                       "that is a fatal error to MPI, which ended the run");
        clew_blockage_charge(again, killed, context->fatal_truncation);
    } else {
        clew_report_killed_rank(again, killed);
    }
}
