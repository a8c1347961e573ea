/* Explains why ranks were left in their calls. It lets go of all that could have gone on, then of
 * each cause in turn: the ranks that a cause frees are its victims. */
#include "check/hangs/hangs.h"

#include "base/rank-groups.h"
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
            why->is_fatal && clew_block_is_certain(blockage, block);
        clew_blockage_charge(blockage, node, why->draft);
    }
    return found;
}

static const char *describe_place(ClewWords *words, guint32 pid) {
    guint n;
    const ClewEvent *rows = clew_history_pending_of(words->history, pid, &n);
    if (!rows)
        return clew_words_format(words, "outside MPI, after %s", clew_words_last_call(words, pid));
    gboolean polls = clew_history_exit_state(words->history, pid).n_polls > 0;
    return clew_words_format(words, "%s %s", polls ? "polling with" : "in",
                             clew_words_call(words, *rows));
}

static void say_where(ClewDraft *draft, const GArray *pids) {
    enum { MOST_PLACES = 4 };
    ClewWords *words = draft->words;
    g_auto(ClewRankGroups) places = clew_rank_groups_make();
    for (guint i = 0; i < pids->len; i++) {
        guint32 pid = clew_ids_get(pids, i);
        gboolean is_in_call = clew_rank_end_state(words->history, pid) == CLEW_RANK_IN_CALL;
        clew_rank_groups_add(&places, describe_place(words, pid), pid);
        clew_draft_add_rank(draft, pid, is_in_call ? CLEW_WITNESS : CLEW_CULPRIT);
        clew_draft_add_exit_state(draft, pid, CLEW_WITNESS);
    }
    for (guint i = 0; i < MIN(places.texts->len, MOST_PLACES); i++)
        clew_draft_say(draft, "%s: %s", clew_words_ranks(words, clew_rank_groups_ranks(&places, i)),
                       clew_rank_groups_text(&places, i));
}

/* Beyond the trace, the requests of a wait are unknown. Returns FALSE if the trace is whole. */
static gboolean say_standstill(const ClewCheckContext *context, ClewDraft *draft,
                               const GArray *pids) {
    gboolean is_untraced = FALSE;
    double silence = G_MAXDOUBLE;
    for (guint i = 0; i < pids->len; i++) {
        is_untraced |= clew_ran_on_untraced(context->history, clew_ids_get(pids, i));
        silence = MIN(silence, clew_seconds_silent(context->history, clew_ids_get(pids, i)));
    }
    if (is_untraced && silence >= clew_untraced_threshold(context))
        clew_draft_say(draft,
                       "the run may hang: no rank has entered or left a call for %s, but tracing "
                       "had stopped, so the trace cannot tell what they wait for",
                       clew_words_duration(draft->words, silence));
    else if (is_untraced)
        clew_draft_say(draft, "the run has not finished, and went on beyond its trace");
    return is_untraced;
}

/* Those outside MPI come first, since the others may be waiting for them. */
static void report_unfinished(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    g_autoptr(GArray) pids = clew_ids_new();
    gboolean is_running = FALSE;
    for (ClewRankState state = CLEW_RANK_OUTSIDE_MPI; state <= CLEW_RANK_IN_CALL; state++) {
        for (guint32 pid = 0; pid < history->n_procs; pid++) {
            is_running |= clew_end_fate_of(history, pid) == CLEW_FATE_RUNNING;
            if (clew_rank_end_state(history, pid) == state)
                clew_ids_add(pids, pid);
        }
    }
    if (pids->len == 0)
        return;
    ClewDraft *draft = clew_drafts_open(context->drafts, (ClewLikeness){CLEW_FINDING_INCOMPLETE});
    if (!say_standstill(context, draft, pids))
        clew_draft_say(
            draft, is_running ? "the run is still going, and its ranks can make progress"
                              : "the run was stopped while its ranks could still make progress");
    say_where(draft, pids);
}

void clew_check_hangs(ClewCheckContext *context) {
    g_autoptr(ClewBlockage) blockage = clew_blockage_new(context);
    release_the_able(blockage, CLEW_NONE);
    gboolean is_explained = charge_mismatches(blockage);
    is_explained |= clew_report_deaths(blockage);
    clew_release_the_unsettled(blockage);
    if (clew_report_deadlocks(blockage) || is_explained)
        return;
    guint32 killed = clew_find_killed_rank(blockage);
    if (killed == CLEW_NONE) {
        report_unfinished(context);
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
