/* The rules for one rank's epochs on a window. */
#include "check/one-sided/window-state.h"
#include "check/one-sided/wrong-epochs.h"

ClewDraft *clew_open_wrong_epoch(const ClewSurvey *survey, ClewEvent row, ClewEvent other) {
    const ClewHistory *history = survey->history;
    ClewDraft *draft = clew_drafts_open(
        survey->context->drafts,
        (ClewLikeness){CLEW_FINDING_ONE_SIDED_EPOCH, {clew_history_location(history, row)}});
    clew_draft_add_event(draft, row, CLEW_CULPRIT);
    if (other != CLEW_NONE)
        clew_draft_add_event(draft, other, CLEW_WITNESS);
    return clew_draft_is_new(draft) ? draft : NULL;
}

/* "rank 1 calls MPI_Put at a.c:3 `how`", and then `other`'s call if there is one. */
static void report(const ClewSurvey *survey, const ClewWindowState *window, ClewEvent row,
                   const char *how, ClewEvent other) {
    g_hash_table_add(survey->faulty, GUINT_TO_POINTER(window->name));
    ClewDraft *draft = clew_open_wrong_epoch(survey, row, other);
    if (draft)
        clew_draft_say(draft, "rank %u calls %s %s%s", window->pid,
                       clew_words_call(draft->words, row), how,
                       other == CLEW_NONE ? "" : clew_words_call(draft->words, other));
}

/* The row that opened the passive epoch with the lowest target, or CLEW_NONE. */
static ClewEvent find_lock(const ClewWindowState *window) {
    ClewEvent first = window->lock_all;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, window->targets);
    for (gpointer target; window->n_locks > 0 && g_hash_table_iter_next(&iterator, NULL, &target);)
        first = MIN(first, ((const ClewTargetState *)target)->lock);
    return first;
}

static gboolean has_locks(const ClewWindowState *window) {
    return window->n_locks > 0 || window->lock_all != CLEW_NONE;
}

/* Access epochs do not overlap, except for locks on different targets. */
static void check_opening(ClewSurvey *survey, const ClewWindowState *window, ClewEvent row,
                          ClewEvent lock) {
    if (lock != CLEW_NONE || window->start != CLEW_NONE)
        report(survey, window, row, "within the epoch of ", MIN(lock, window->start));
    else if (window->fence_access != CLEW_NONE)
        report(survey, window, row, "before a fence has completed ", window->fence_access);
}

static void check_no_store(ClewSurvey *survey, const ClewWindowState *window, ClewEvent row) {
    const ClewHistory *history = survey->history;
    if (window->store == CLEW_NONE || !(clew_assertions_of(history, row) & CLEW_ASSERTS_NOSTORE))
        return;
    const ClewLocalAccess *store = clew_local_access_at(history, window->store);
    ClewCallSite from =
        store->is_buffer
            ? *clew_call_site(&history->calls, store->start)
            : clew_call_site_of_stack(history->stacks, clew_intern("a store"), store->stack);
    ClewDraft *draft = clew_open_wrong_epoch(survey, row, CLEW_NONE);
    if (!draft)
        return;
    clew_draft_add_site(draft, window->pid, from);
    clew_draft_say(draft,
                   "rank %u asserts MPI_MODE_NOSTORE in %s, but has written to its window since "
                   "the last synchronisation, in %s",
                   window->pid, clew_words_call(draft->words, row),
                   clew_words_call_site(draft->words, from));
}

static void check_fence(ClewSurvey *survey, const ClewWindowState *window, ClewEvent row) {
    ClewEvent open = MIN(find_lock(window), MIN(window->start, window->post));
    if (open != CLEW_NONE)
        report(survey, window, row, "within the epoch of ", open);
    else if (window->fence_access != CLEW_NONE &&
             clew_assertions_of(survey->history, row) & CLEW_ASSERTS_NOPRECEDE)
        report(survey, window, row, "with MPI_MODE_NOPRECEDE, though it has to complete ",
               window->fence_access);
    check_no_store(survey, window, row);
}

static void check_lock(ClewSurvey *survey, const ClewWindowState *window, ClewEvent row,
                       const ClewFunction *step, guint32 rank) {
    const ClewTargetState *target = clew_target_state(window, rank);
    const ClewWindowPart *part =
        clew_window_part(survey, window->name, step->is_for_all ? window->pid : rank);
    check_opening(survey, window, row,
                  step->is_for_all ? find_lock(window)
                                   : MIN(window->lock_all, target ? target->lock : CLEW_NONE));
    if (part && part->traits & CLEW_WINDOW_NO_LOCKS)
        report(survey, window, row, "on a window that was made with the info no_locks", CLEW_NONE);
}

static void check_within_lock(ClewSurvey *survey, const ClewWindowState *window, ClewEvent row,
                              const ClewFunction *step, guint32 rank) {
    const ClewTargetState *target = clew_target_state(window, rank);
    gboolean unlocks = step->epoch == CLEW_EPOCH_UNLOCK;
    if (step->is_for_all ? (unlocks ? window->lock_all != CLEW_NONE : has_locks(window))
        : unlocks        ? target && target->lock != CLEW_NONE
                         : clew_has_locked(window, target))
        return;
    ClewWords *words = &survey->context->words;
    const char *how = step->is_for_all
                          ? (unlocks ? "without MPI_Win_lock_all" : "without a lock")
                          : clew_words_format(words, "without a lock of its own on rank %u", rank);
    ClewEvent held = find_lock(window);
    report(survey, window, row,
           held == CLEW_NONE ? how : clew_words_format(words, "%s; it holds that of ", how), held);
}

void clew_check_step(ClewSurvey *survey, const ClewWindowState *window, ClewEvent row,
                     const ClewFunction *step) {
    guint32 rank = (guint32)MAX(clew_history_integer(survey->history, CLEW_FIELD_PEER, row), -1);
    if (step->epoch == CLEW_EPOCH_FENCE)
        check_fence(survey, window, row);
    else if (step->epoch == CLEW_EPOCH_POST && window->post != CLEW_NONE)
        report(survey, window, row, "while the window is still exposed by ", window->post);
    else if (step->epoch == CLEW_EPOCH_POST)
        check_no_store(survey, window, row);
    else if (step->epoch == CLEW_EPOCH_START)
        check_opening(survey, window, row, find_lock(window));
    else if (step->epoch == CLEW_EPOCH_COMPLETE && window->start == CLEW_NONE)
        report(survey, window, row, "without MPI_Win_start", CLEW_NONE);
    else if (step->epoch == CLEW_EPOCH_WAIT && window->post == CLEW_NONE)
        report(survey, window, row, "without MPI_Win_post", CLEW_NONE);
    else if (step->epoch == CLEW_EPOCH_LOCK || step->epoch == CLEW_EPOCH_LOCK_EXCLUSIVE)
        check_lock(survey, window, row, step, rank);
    else if (step->epoch >= CLEW_EPOCH_UNLOCK && step->epoch <= CLEW_EPOCH_FLUSH_LOCAL)
        check_within_lock(survey, window, row, step, rank);
}

void clew_check_access_epoch(ClewSurvey *survey, const ClewWindowState *window, ClewEvent row,
                             const ClewTargetState *target) {
    const ClewHistory *history = survey->history;
    ClewWords *words = &survey->context->words;
    if (clew_has_locked(window, target))
        return;
    if (window->n_locks > 0)
        report(
            survey, window, row,
            clew_words_format(words, "without a lock on rank %u; it holds that of ", target->rank),
            find_lock(window));
    else if (window->start != CLEW_NONE &&
             target->start != clew_history_start_call(history, window->start))
        report(survey, window, row,
               clew_words_format(words, "for rank %u, which is not in the group of ", target->rank),
               window->start);
    else if (window->start == CLEW_NONE && window->fence == CLEW_NONE)
        report(survey, window, row,
               window->last_fence == CLEW_NONE
                   ? "outside any epoch: no fence, lock or start has opened one"
                   : "outside any epoch, after MPI_MODE_NOSUCCEED in ",
               window->last_fence);
}

static void report_unclosed(const ClewSurvey *survey, const ClewWindowState *window,
                            ClewEvent opening, const char *closing, ClewEvent row) {
    if (opening == CLEW_NONE)
        return;
    g_hash_table_add(survey->faulty, GUINT_TO_POINTER(window->name));
    ClewDraft *draft = clew_open_wrong_epoch(survey, opening, row);
    if (draft)
        clew_draft_say(draft, "rank %u reaches %s with no %s after %s", window->pid,
                       row == CLEW_NONE ? clew_words_finalize(survey->history)
                                        : clew_words_call(draft->words, row),
                       closing, clew_words_call(draft->words, opening));
}

void clew_check_all_closed(ClewSurvey *survey, const ClewWindowState *window, ClewEvent row) {
    report_unclosed(survey, window, find_lock(window), "unlock", row);
    report_unclosed(survey, window, window->start, "MPI_Win_complete", row);
    report_unclosed(survey, window, window->post, "MPI_Win_wait", row);
    report_unclosed(survey, window, window->fence_access, "fence", row);
}

/* MPI allows it, and the trace has no load to prove it wrong. */
void clew_report_idle_flush(ClewSurvey *survey, const ClewWindowState *window, ClewEvent unlock) {
    const ClewHistory *history = survey->history;
    ClewDraft *draft = clew_open_wrong_epoch(survey, window->idle_flush, window->last_fetch);
    if (!draft)
        return;
    draft->finding->severity = CLEW_SEVERITY_WARNING;
    clew_draft_say(draft,
                   "rank %u calls %s for rank %" G_GINT64_FORMAT ", which it has never accessed, "
                   "right after %s from rank %" G_GINT64_FORMAT,
                   window->pid, clew_words_call(draft->words, window->idle_flush),
                   clew_history_integer(history, CLEW_FIELD_PEER, window->idle_flush),
                   clew_words_call(draft->words, window->last_fetch),
                   clew_history_integer(history, CLEW_FIELD_PEER, window->last_fetch));
    clew_draft_say(draft,
                   "the flush probably names the wrong rank: that data is there only after %s",
                   clew_words_call(draft->words, unlock));
}
