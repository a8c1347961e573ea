/* The note on a run that has not finished, though no rank is known to be stuck. */
#include "check/hangs/hangs.h"

#include "base/rank-groups.h"
#include "check/hangs/thresholds.h"

/* Leaves in the graph the ranks that are not known to be able to go on. */
static void release_the_sure(const ClewBlockage *blockage) {
    const ClewHistory *history = blockage->context->history;
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (blockage->states[pid] == CLEW_RANK_OUTSIDE_MPI ||
            (blockage->states[pid] == CLEW_RANK_IN_CALL && clew_rank_is_moving(history, pid)))
            clew_wait_graph_release(blockage->graph, pid, NULL);
    CLEW_FOREACH_BLOCK (block, node, blockage)
        if (block->hold == CLEW_HOLD_NONE && !block->unknown)
            clew_wait_graph_release(blockage->graph, node, NULL);
}

/* What keeps a rank's own state in doubt, to follow its call; or nothing. */
static const char *describe_doubt(const ClewBlockage *blockage, guint32 pid) {
    ClewWords *words = &blockage->context->words;
    guint n;
    const ClewEvent *rows = clew_history_pending_of(words->history, pid, &n);
    if (clew_wait_graph_is_released(blockage->graph, pid))
        return "";
    for (guint i = 0; i < n; i++) {
        const ClewBlock *block =
            clew_blockage_block(blockage, clew_blockage_node_of(blockage, &rows[i]));
        if (block->unknown)
            return clew_words_format(words, ", which may wait for %s", block->unknown);
    }
    if (clew_rank_has_free_thread(words->history, pid))
        return ", while a thread outside MPI may yet call it";
    return clew_rank_polls_slowly(words->history, pid) ? ", and perhaps doing other work" : "";
}

static const char *describe_place(const ClewBlockage *blockage, guint32 pid) {
    ClewWords *words = &blockage->context->words;
    const ClewEvent *rows = clew_history_pending_of(words->history, pid, &(guint){0});
    if (!rows)
        return clew_describe_outside(words, pid);
    return clew_words_format(words, "%s %s%s",
                             clew_waiting_function(words->history, *rows)->is_poll ? "polling with"
                                                                                   : "in",
                             clew_words_call(words, *rows), describe_doubt(blockage, pid));
}

static void say_where(const ClewBlockage *blockage, ClewDraft *draft, const GArray *pids) {
    enum { MOST_PLACES = 8 };
    g_auto(ClewRankGroups) places = clew_rank_groups_make();
    for (guint i = 0; i < pids->len; i++) {
        guint32 pid = clew_ids_get(pids, i);
        clew_rank_groups_add(&places, describe_place(blockage, pid), pid);
        clew_draft_add_rank(
            draft, pid, blockage->states[pid] == CLEW_RANK_IN_CALL ? CLEW_WITNESS : CLEW_CULPRIT);
        clew_draft_add_exit_state(draft, pid, CLEW_WITNESS);
    }
    for (guint i = 0; i < MIN(places.texts->len, MOST_PLACES); i++)
        clew_draft_say(draft, "%s: %s",
                       clew_words_ranks(draft->words, clew_rank_groups_ranks(&places, i)),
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

static void say_prospect(const ClewBlockage *blockage, ClewDraft *draft, const GArray *pids,
                         gboolean has_stalled) {
    g_autoptr(GArray) doubtful = clew_ids_new();
    gboolean is_running = FALSE;
    for (guint i = 0; i < pids->len; i++) {
        guint32 pid = clew_ids_get(pids, i);
        is_running |= clew_end_fate_of(blockage->context->history, pid) == CLEW_FATE_RUNNING;
        if (!clew_wait_graph_is_released(blockage->graph, pid))
            clew_ids_add(doubtful, pid);
    }
    if (doubtful->len > 0)
        clew_draft_say(draft, "the run %s, and the trace cannot tell whether %s %s go on",
                       is_running ? "is still going" : "was stopped",
                       clew_words_ranks(draft->words, doubtful), is_running ? "can" : "could");
    else if (has_stalled)
        clew_draft_say(draft, "the run was stopped before it had finished");
    else
        clew_draft_say(
            draft, is_running ? "the run is still going, and its ranks can make progress"
                              : "the run was stopped while its ranks could still make progress");
}

/* Those outside MPI come first, then those in doubt, since the others may be waiting for them. */
static GArray *list_unfinished(const ClewBlockage *blockage) {
    GArray *pids = clew_ids_new();
    g_autoptr(GArray) doubtful = clew_ids_new();
    g_autoptr(GArray) others = clew_ids_new();
    for (guint32 pid = 0; pid < blockage->context->history->n_procs; pid++) {
        if (blockage->states[pid] == CLEW_RANK_OUTSIDE_MPI)
            clew_ids_add(pids, pid);
        else if (blockage->states[pid] == CLEW_RANK_IN_CALL)
            clew_ids_add(*describe_doubt(blockage, pid) ? doubtful : others, pid);
    }
    g_array_append_vals(pids, doubtful->data, doubtful->len);
    return g_array_append_vals(pids, others->data, others->len);
}

void clew_report_unfinished(ClewCheckContext *context, gboolean has_stalled) {
    g_autoptr(ClewBlockage) blockage = clew_blockage_new(context);
    release_the_sure(blockage);
    g_autoptr(GArray) pids = list_unfinished(blockage);
    if (pids->len == 0)
        return;
    ClewDraft *draft = clew_drafts_open(context->drafts, (ClewLikeness){CLEW_FINDING_INCOMPLETE});
    if (!say_standstill(context, draft, pids))
        say_prospect(blockage, draft, pids, has_stalled);
    say_where(blockage, draft, pids);
}
