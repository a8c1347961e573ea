/* Each change is undone in turn. That frees what came after it, so the later changes that are known
 * to matter are made again. A change without which the run passes is needed. */
#include "explore/reduction.h"

#include "base/error.h"
#include "explore/options.h"

enum {
    MOST_RUNS = 16,
    FEW_CHANGES = 6, /* so many can all be tried, the last first, which loses none of the others */
};

typedef struct {
    ClewTrials *trials;
    const ClewPrecedent *precedent;
    ClewStudy *best;
    GArray *changes; /* of the best */
    GArray *needed;
    guint n_runs;
} Reduction;

static gboolean fails_alike(const ClewTrial *trial, const ClewTrial *other) {
    if (trial->verdict != CLEW_VERDICT_FAILS || !trial->errors->len != !other->errors->len)
        return FALSE;
    return trial->errors->len ? clew_diagnostics_get(trial->errors, 0)->kind ==
                                    clew_diagnostics_get(other->errors, 0)->kind
                              : trial->end.status == other->end.status;
}

static void adopt(Reduction *reduction, ClewStudy *study) {
    g_clear_pointer(&reduction->best, clew_study_free);
    g_clear_pointer(&reduction->changes, g_array_unref);
    reduction->best = study;
    reduction->changes = clew_list_changes(reduction->precedent, study->run, study->options);
}

/* A run with that option, which may have been made before. NULL without an error if it cannot be.
 */
static ClewStudy *reach(Reduction *reduction, const ClewStudy *from, const ClewOption *option,
                        GError **error) {
    ClewTrials *trials = reduction->trials;
    if (!clew_option_is_possible(from->run, from->future, option))
        return NULL;
    g_autoptr(GArray) forced = clew_order_with(from->run, from->future, option);
    ClewTrial *known = clew_trials_find(trials, forced);
    known = known == trials->recording->trial ? trials->control : known;
    if (known && known->bundle && known->verdict <= CLEW_VERDICT_FAILS && !known->synchronises)
        return clew_study_new(known, trials->wish->progress, error);
    reduction->n_runs++;
    ClewStudy *study = clew_trials_try(trials, from, option, error);
    if (study) {
        const GArray *changes = study->trial->changes;
        trials->wish->tell(0, g_array_index(changes, ClewChange, changes->len - 1).words,
                           study->trial->verdict, trials->wish->data);
    }
    return study;
}

/* The option that makes the change in another run: at best against the same rival. */
static const ClewOption *find_option(const ClewStudy *study, const ClewChange *change) {
    const ClewOption *found = NULL;
    for (guint i = 0; i < study->options->len; i++) {
        const ClewOption *option = &g_array_index(study->options, ClewOption, i);
        if (clew_option_label(study->run, option) != change->taken ||
            clew_run_stack(study->run, option->call) != change->stack)
            continue;
        const ClewChoice *choice = clew_run_choice(study->run, option->rank, option->choice);
        if (clew_option_label(study->run, &choice->taken) == change->displaced)
            return option;
        found = change->taken ? option : NULL;
    }
    return found;
}

/* Returns the run without the change, or NULL. */
static ClewStudy *undo(Reduction *reduction, const ClewChange *change, GError **error) {
    ClewStudy *study = reach(reduction, reduction->best, &change->undoing, error);
    for (guint i = 0;
         study && study->trial->verdict == CLEW_VERDICT_PASSES && i < reduction->changes->len;
         i++) {
        const ClewChange *other = &g_array_index(reduction->changes, ClewChange, i);
        if (other == change || !clew_changes_have(reduction->needed, other))
            continue;
        g_autoptr(GArray) present =
            clew_list_changes(reduction->precedent, study->run, study->options);
        const ClewOption *option =
            clew_changes_have(present, other) ? NULL : find_option(study, other);
        if (option) {
            g_autoptr(ClewStudy) before = study;
            study = reach(reduction, before, option, error);
        }
    }
    return study;
}

static const ClewChange *choose_next(const Reduction *reduction) {
    const ClewChange *next = NULL;
    for (guint i = reduction->changes->len; i-- > 0;) {
        const ClewChange *change = &g_array_index(reduction->changes, ClewChange, i);
        if (clew_changes_have(reduction->needed, change))
            continue;
        if (reduction->changes->len <= FEW_CHANGES ||
            clew_changes_have(reduction->best->trial->changes, change))
            return change;
        next = next ? next : change;
    }
    return next;
}

static void undo_changes(Reduction *reduction) {
    const ClewChange *change;
    for (guint round = 0; round < 2 * MOST_RUNS && reduction->n_runs < MOST_RUNS &&
                          (change = choose_next(reduction));
         round++) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(ClewStudy) without = undo(reduction, change, &failure);
        if (failure)
            return;
        g_autoptr(GArray) left =
            without ? clew_list_changes(reduction->precedent, without->run, without->options)
                    : NULL;
        if (without && fails_alike(without->trial, reduction->best->trial) &&
            !clew_changes_have(left, change) &&
            (left->len < reduction->changes->len || left->len > FEW_CHANGES))
            adopt(reduction, g_steal_pointer(&without));
        else
            g_array_append_val(reduction->needed, *change);
    }
}

/* It may have failed for an order that it fell into by chance. */
static void try_with_buffers(Reduction *reduction) {
    const ClewExploreWish *wish = reduction->trials->wish;
    g_autoptr(ClewStudy) study = clew_trials_repeat(reduction->trials, reduction->best, NULL);
    if (study)
        wish->tell(0, "the same order with buffers", study->trial->verdict, wish->data);
    if (study && fails_alike(study->trial, reduction->best->trial))
        adopt(reduction, g_steal_pointer(&study));
}

static ClewFailure *sum_up(const Reduction *reduction) {
    const ClewStudy *best = reduction->best;
    ClewTrial *trial = best->trial;
    ClewFailure *failure = g_new(ClewFailure, 1);
    *failure = (ClewFailure){g_strdup(trial->bundle),
                             g_strdup(trial->end.output),
                             trial->end.status,
                             best->run->history->was_stopped,
                             g_ptr_array_ref(trial->errors),
                             trial->synchronises,
                             g_array_new(FALSE, FALSE, sizeof(ClewChange))};
    for (guint i = 0; !trial->synchronises && i < reduction->changes->len; i++) {
        const ClewChange *change = &g_array_index(reduction->changes, ClewChange, i);
        const ClewOption *undoing = &change->undoing;
        if (!clew_changes_have(reduction->needed, change)) {
            failure->n_untested++;
            continue;
        }
        ClewChange worded = clew_change_between(
            best->run, &clew_run_choice(best->run, undoing->rank, undoing->choice)->taken, undoing);
        g_array_append_val(failure->changes, worded);
    }
    /* How many requests a Waitsome completes at once is no matter of precedence. */
    if (failure->changes->len == 0)
        g_array_append_vals(failure->changes, trial->changes->data, trial->changes->len);
    return failure;
}

static gboolean check_control(ClewTrials *trials, GError **error) {
    const ClewTrial *control = clew_trials_control(trials, error);
    if (!control || control->verdict != CLEW_VERDICT_FAILS)
        return control != NULL;
    return clew_fail(
        error, CLEW_ERROR_INPUT,
        "the recorded order itself now ends with status %d, so no failure can be laid to a choice. "
        "The program may need its environment, --input or more time; `clew replay` shows how it "
        "ends%s%s",
        control->end.status, control->errors->len ? ". " : "",
        control->errors->len ? clew_diagnostics_get(control->errors, 0)->message : "");
}

ClewFailure *clew_reduce_failure(ClewTrials *trials, ClewStudy *failing, GError **error) {
    g_autoptr(ClewPrecedent) precedent =
        clew_precedent_new(trials->recording->run, trials->recording->options);
    g_autoptr(GArray) needed = g_array_new(FALSE, FALSE, sizeof(ClewChange));
    Reduction reduction = {trials, precedent, .needed = needed};
    adopt(&reduction, failing);
    gboolean is_confirmed = check_control(trials, error);
    /* A failure is worth more than the reason why it could not be reduced, such as Ctrl-C. */
    if (is_confirmed && failing->trial->synchronises && reduction.changes->len > 0)
        try_with_buffers(&reduction);
    if (is_confirmed && !reduction.best->trial->synchronises)
        undo_changes(&reduction);
    ClewFailure *failure = is_confirmed ? sum_up(&reduction) : NULL;
    clew_study_free(reduction.best);
    g_array_unref(reduction.changes);
    return failure;
}
