#include "explore/trials.h"

#include "base/error.h"
#include "base/io/files.h"
#include "explore/guide.h"
#include "explore/options.h"
#include "review/review.h"

static void free_trial(gpointer data) {
    ClewTrial *trial = data;
    g_free(trial->bundle);
    g_free(trial->end.bundle);
    g_free(trial->end.output);
    g_free(trial->end.departure);
    g_clear_pointer(&trial->end.steps, g_array_unref);
    g_clear_pointer(&trial->errors, g_ptr_array_unref);
    g_clear_pointer(&trial->order, g_array_unref);
    g_array_unref(trial->changes);
    g_free(trial);
}

static ClewTrial *add_trial(ClewTrials *trials, const ClewTrial *from) {
    ClewTrial *trial = g_new0(ClewTrial, 1);
    trial->changes =
        from ? g_array_copy(from->changes) : g_array_new(FALSE, FALSE, sizeof(ClewChange));
    g_ptr_array_add(trials->all, trial);
    return trial;
}

static ClewStudy *study_run(ClewTrial *trial, ClewRun *run) {
    ClewStudy *study = g_new(ClewStudy, 1);
    *study = (ClewStudy){trial, run, clew_future_new(run)};
    study->options = clew_list_options(run, study->future);
    return study;
}

ClewStudy *clew_study_new(ClewTrial *trial, const ClewProgress *progress, GError **error) {
    ClewRun *run = clew_run_read(trial->bundle, progress, error);
    return run ? study_run(trial, run) : NULL;
}

void clew_study_free(ClewStudy *study) {
    g_clear_pointer(&study->options, g_array_unref);
    g_clear_pointer(&study->future, clew_future_free);
    g_clear_pointer(&study->run, clew_run_free);
    g_free(study);
}

void clew_trial_drop_bundle(ClewTrial *trial) {
    if (trial->bundle)
        clew_remove_tree(trial->bundle);
    g_clear_pointer(&trial->bundle, g_free);
}

static gboolean has_like(const GPtrArray *findings, const ClewDiagnostic *finding) {
    for (guint i = 0; findings && i < findings->len; i++)
        if (clew_diagnostics_get(findings, i)->kind == finding->kind &&
            clew_diagnostic_site(findings->pdata[i]) == clew_diagnostic_site(finding))
            return TRUE;
    return FALSE;
}

static gboolean has_kind(const GPtrArray *findings, ClewDiagnosticKind kind) {
    for (guint i = 0; i < findings->len; i++)
        if (clew_diagnostics_get(findings, i)->kind == kind)
            return TRUE;
    return FALSE;
}

static void keep_new_errors(GPtrArray *findings, const GPtrArray *known) {
    for (guint i = findings->len; i-- > 0;)
        if (clew_diagnostics_get(findings, i)->severity != CLEW_SEVERITY_ERROR ||
            has_like(known, findings->pdata[i]))
            g_ptr_array_remove_index(findings, i);
}

/* A run that has an error may be beyond what the script can compute with. */
static GPtrArray *find_errors(const ClewExploreWish *wish, const ClewRun *run, GError **error) {
    g_autoptr(GPtrArray) findings = clew_check_errors(run->history, wish->progress, error);
    if (!findings || !wish->script || run->history->was_stopped)
        return g_steal_pointer(&findings);
    g_autoptr(GError) failure = NULL;
    if (clew_check_with_script(run->history, wish->script, findings, wish->progress, &failure) ||
        (failure->domain == CLEW_ERROR &&
         clew_diagnostics_count(findings, CLEW_SEVERITY_ERROR) > 0))
        return g_steal_pointer(&findings);
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

ClewTrials *clew_trials_new(ClewRun *recording, const ClewExploreWish *wish, GError **error) {
    g_autoptr(ClewTrials) trials = g_new(ClewTrials, 1);
    *trials = (ClewTrials){wish, g_ptr_array_new_with_free_func(free_trial)};
    ClewTrial *trial = add_trial(trials, NULL);
    trials->recording = study_run(trial, recording);
    trial->order = clew_order_of_run(recording);
    trial->end.status = MAX(recording->history->status, 0);
    trial->is_new = TRUE;
    trial->errors = find_errors(wish, recording, error);
    if (!trial->errors)
        return NULL;
    if (recording->history->was_stopped || has_kind(trial->errors, CLEW_FINDING_CRASH) ||
        (!recording->plan->has_finished && recording->plan->is_whole)) {
        clew_fail(error, CLEW_ERROR_INPUT,
                  "%s: this run did not finish, and only a good one can be explored. `clew check` "
                  "says what stopped it, and `clew replay` repeats that",
                  recording->history->path);
        return NULL;
    }
    keep_new_errors(trial->errors, NULL);
    return g_steal_pointer(&trials);
}

void clew_trials_free(ClewTrials *trials) {
    clew_study_free(trials->recording);
    g_ptr_array_unref(trials->all);
    g_free(trials);
}

ClewTrial *clew_trials_find(const ClewTrials *trials, const GArray *decisions) {
    for (guint i = 0; i < trials->all->len; i++) {
        ClewTrial *trial = trials->all->pdata[i];
        if (trial->order && trial->verdict <= CLEW_VERDICT_FAILS &&
            clew_order_has_all(trial->order, decisions))
            return trial;
    }
    return NULL;
}

/* Whether a rank waits for what only its guide asks of it. Unguided, it might have gone on. */
static gboolean is_held_by_guide(const ClewTrial *trial, const GArray *forced) {
    for (guint i = 0; i < forced->len; i++) {
        const ClewDecision *decision = &g_array_index(forced, ClewDecision, i);
        if (!decision->is_avoided && !clew_order_has(trial->order, decision) &&
            clew_ids_get(trial->end.steps, decision->rank) >= decision->step)
            return TRUE;
    }
    return FALSE;
}

/* A run that is only slow, as one without buffers may be, has not failed. */
static ClewVerdict judge(const ClewTrials *trials, const ClewTrial *trial, const ClewRun *run,
                         const GArray *forced, gboolean stalls) {
    if (run->history->was_stopped && is_held_by_guide(trial, forced))
        return CLEW_VERDICT_NOT_FORCED;
    if (trial->errors->len > 0)
        return CLEW_VERDICT_FAILS;
    if (trial->end.is_stuck)
        return CLEW_VERDICT_NOT_FORCED;
    if (run->history->was_stopped && !stalls && (trial->synchronises || !trial->end.had_ample_time))
        return CLEW_VERDICT_TOO_SLOW;
    return trial->end.status == trials->recording->trial->end.status ? CLEW_VERDICT_PASSES
                                                                     : CLEW_VERDICT_FAILS;
}

/* Takes over the guide. */
static ClewStudy *make_run(ClewTrials *trials, ClewTrial *trial, ClewPlan *own_guide,
                           const GArray *forced, GError **error) {
    g_autoptr(ClewPlan) guide = own_guide;
    const ClewExploreWish *wish = trials->wish;
    if (!wish->launch(guide, &trial->end, wish->data, error))
        return NULL;
    trial->bundle = g_strdup(trial->end.bundle);
    g_autoptr(ClewStudy) study = clew_study_new(trial, wish->progress, error);
    trial->errors = study ? find_errors(wish, study->run, error) : NULL;
    if (!trial->errors)
        return NULL;
    gboolean stalls = has_kind(trial->errors, CLEW_FINDING_STALL);
    keep_new_errors(trial->errors, trials->recording->trial->errors);
    GArray *order = clew_order_of_run(study->run);
    trial->is_new = !clew_trials_find(trials, order);
    trial->order = order;
    trial->verdict = trial->end.departure ? CLEW_VERDICT_DEPARTS
                                          : judge(trials, trial, study->run, forced, stalls);
    return g_steal_pointer(&study);
}

ClewStudy *clew_trials_try(ClewTrials *trials, const ClewStudy *from, const ClewOption *option,
                           GError **error) {
    g_autoptr(GArray) forced = clew_order_with(from->run, from->future, option);
    ClewTrial *trial = add_trial(trials, from->trial);
    ClewChange change = clew_change_between(
        from->run, option, &clew_run_choice(from->run, option->rank, option->choice)->taken);
    g_array_append_val(trial->changes, change);
    return make_run(trials, trial, clew_guide_to_option(from->run, from->future, option), forced,
                    error);
}

ClewStudy *clew_trials_repeat(ClewTrials *trials, const ClewStudy *from, GError **error) {
    return make_run(trials, add_trial(trials, from->trial), clew_guide_to_repeat(from->run),
                    from->trial->order, error);
}

ClewStudy *clew_trials_synchronise(ClewTrials *trials, GError **error) {
    g_autoptr(GArray) nothing = g_array_new(FALSE, FALSE, sizeof(ClewDecision));
    ClewTrial *trial = add_trial(trials, NULL);
    trial->synchronises = TRUE;
    return make_run(trials, trial, clew_guide_to_synchronise(trials->recording->run), nothing,
                    error);
}

ClewTrial *clew_trials_control(ClewTrials *trials, GError **error) {
    if (trials->control)
        return trials->control;
    g_autoptr(ClewStudy) study = clew_trials_repeat(trials, trials->recording, error);
    if (!study)
        return NULL;
    trials->wish->tell(0, "the recorded order again", study->trial->verdict, trials->wish->data);
    return trials->control = study->trial;
}
