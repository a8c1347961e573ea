#include "explore/explore.h"

#include "base/containers/hash.h"
#include "explore/agenda.h"
#include "explore/options.h"
#include "explore/reduction.h"

enum { MOST_WEIGHINGS = 8 };

typedef struct {
    const ClewExploreWish *wish;
    ClewExploration *result;
    ClewTrials *trials;
    ClewAgenda *agenda;
    ClewStudy *parent;    /* the latest besides the recording, or NULL */
    GHashTable *hopeless; /* kinds of option that did not come about when they were forced */
    GHashTable *varying;  /* see data.h; NULL until the control has been run */
    guint n_runs;
} Explorer;

static const ClewStudy *open_parent(Explorer *explorer, ClewTrial *trial, GError **error) {
    if (trial == explorer->trials->recording->trial)
        return explorer->trials->recording;
    if (explorer->parent && explorer->parent->trial == trial)
        return explorer->parent;
    g_clear_pointer(&explorer->parent, clew_study_free);
    return explorer->parent = clew_study_new(trial, explorer->wish->progress, error);
}

/* Options are alike if they bring to one stack what another has started. */
static gpointer kind_of_option(const ClewRun *run, const ClewOption *option) {
    ClewCall origin = option->kind == CLEW_OPTION_NOTHING ? option->call
                      : option->kind == CLEW_OPTION_MESSAGE
                          ? clew_history_start_call(run->history, option->subject)
                          : clew_run_transfer(run, option->rank, option->subject)->call;
    return GSIZE_TO_POINTER(
        clew_hash_mix(clew_run_stack(run, option->call), clew_run_stack(run, origin)));
}

/* Times and addresses differ from run to run, and are no race's doing. */
static gboolean learn_varying_data(Explorer *explorer, GError **error) {
    ClewTrial *control = clew_trials_control(explorer->trials, error);
    g_autoptr(ClewRun) run =
        control ? clew_run_read(control->bundle, explorer->wish->progress, error) : NULL;
    if (run)
        explorer->varying = clew_list_varying_stacks(explorer->trials->recording->run, run);
    return run != NULL;
}

static gboolean weigh_data(Explorer *explorer, ClewRace *race, const ClewStudy *from,
                           const ClewStudy *study, const GArray *forced, GError **error) {
    ClewDataEffect effect =
        clew_weigh_data(from->run, study->run, study->future, study->options,
                        &g_array_index(forced, ClewDecision, 0), explorer->varying);
    if (effect.first.call && !explorer->varying)
        return learn_varying_data(explorer, error) &&
               weigh_data(explorer, race, from, study, forced, error);
    if (effect.verdict > race->effect.verdict)
        race->effect = effect;
    return TRUE;
}

/* Takes over the study. */
static gboolean follow_up(Explorer *explorer, ClewStudy *own, const char *change, GError **error) {
    g_autoptr(ClewStudy) study = own;
    ClewTrial *trial = study->trial;
    ClewExploration *result = explorer->result;
    result->n_runs[trial->verdict]++;
    result->n_orders += trial->verdict <= CLEW_VERDICT_FAILS && trial->is_new;
    result->departure = result->departure ? result->departure : g_strdup(trial->end.departure);
    explorer->wish->tell(++explorer->n_runs, change, trial->verdict, explorer->wish->data);
    if (trial->verdict == CLEW_VERDICT_FAILS) {
        result->failure = clew_reduce_failure(explorer->trials, g_steal_pointer(&study), error);
        return result->failure != NULL;
    }
    if (trial->verdict != CLEW_VERDICT_PASSES || !trial->is_new ||
        !clew_agenda_add(explorer->agenda, study))
        clew_trial_drop_bundle(trial);
    return TRUE;
}

static gboolean try_option(Explorer *explorer, ClewRace *race, const ClewStudy *from,
                           const ClewOption *option, const GArray *forced, GError **error) {
    g_autoptr(ClewStudy) study = clew_trials_try(explorer->trials, from, option, error);
    if (!study)
        return FALSE;
    const ClewTrial *trial = study->trial;
    race->n_runs++;
    if (!clew_order_has(trial->order, &g_array_index(forced, ClewDecision, 0)) ||
        trial->verdict > CLEW_VERDICT_FAILS)
        g_hash_table_add(explorer->hopeless, kind_of_option(from->run, option));
    race->n_unforced += trial->verdict > CLEW_VERDICT_FAILS;
    const char *change = g_array_index(trial->changes, ClewChange, trial->changes->len - 1).words;
    return (trial->verdict != CLEW_VERDICT_PASSES ||
            weigh_data(explorer, race, from, study, forced, error)) &&
           follow_up(explorer, g_steal_pointer(&study), change, error);
}

/* Two runs that were made for other reasons may differ in just this race, and so tell what it does.
 */
static gboolean weigh_known(Explorer *explorer, ClewTopic *topic, const ClewStudy *from,
                            ClewTrial *known, const GArray *forced, GError **error) {
    const ClewStudy *recording = explorer->trials->recording;
    if (topic->race.effect.verdict > CLEW_DATA_UNCLEAR || topic->n_weighed++ >= MOST_WEIGHINGS)
        return TRUE;
    if (known == recording->trial)
        return weigh_data(explorer, &topic->race, from, recording, forced, error);
    if (!known->bundle)
        return TRUE;
    g_autoptr(ClewStudy) study = clew_study_new(known, explorer->wish->progress, error);
    return study && weigh_data(explorer, &topic->race, from, study, forced, error);
}

/* Without a run to spare, it only finds out whether the candidate would need one. */
static gboolean take_up(Explorer *explorer, ClewTopic *topic, GError **error) {
    g_autofree ClewCandidate *candidate = g_queue_pop_head(&topic->candidates);
    const ClewOption *option = &candidate->option;
    const ClewStudy *from = open_parent(explorer, candidate->trial, error);
    if (!from)
        return FALSE;
    topic->race.n_left--;
    if (!clew_option_is_possible(from->run, from->future, option))
        return TRUE;
    topic->is_real = TRUE;
    g_autoptr(GArray) forced = clew_order_with(from->run, from->future, option);
    ClewTrial *known = clew_trials_find(explorer->trials, forced);
    if (known)
        return weigh_known(explorer, topic, from, known, forced, error);
    if (g_hash_table_contains(explorer->hopeless, kind_of_option(from->run, option))) {
        topic->race.n_unforced += option->kind != CLEW_OPTION_NOTHING;
        return TRUE;
    }
    if (explorer->n_runs < explorer->wish->most_runs)
        return try_option(explorer, &topic->race, from, option, forced, error);
    topic->race.n_left++;
    g_queue_clear_full(&topic->candidates, g_free);
    return TRUE;
}

static gboolean synchronise(Explorer *explorer, GError **error) {
    ClewStudy *study = clew_trials_synchronise(explorer->trials, error);
    explorer->result->has_synchronised = study && study->trial->verdict <= CLEW_VERDICT_FAILS;
    return study && follow_up(explorer, study, CLEW_SYNCHRONY_WORDS, error);
}

/* The run without buffers comes once each stack has had one. */
static gboolean work_through(Explorer *explorer, GError **error) {
    gboolean has_synchronised = FALSE;
    while (!explorer->result->failure) {
        ClewTopic *topic = clew_agenda_next(explorer->agenda);
        gboolean synchronises = !has_synchronised && (!topic || topic->race.n_runs > 0) &&
                                explorer->n_runs < explorer->wish->most_runs;
        if (!topic && !synchronises)
            break;
        has_synchronised |= synchronises;
        if (!clew_progress_step(explorer->wish->progress, "Exploring", -1, error) ||
            !(synchronises ? synchronise(explorer, error) : take_up(explorer, topic, error)))
            return FALSE;
    }
    return TRUE;
}

static void clear_race(gpointer race) {
    g_array_unref(((ClewRace *)race)->ranks);
}

static void list_races(const ClewAgenda *agenda, GArray *races) {
    g_array_set_clear_func(races, clear_race);
    for (guint i = 0; i < agenda->topics->len; i++) {
        const ClewTopic *topic = agenda->topics->pdata[i];
        if (!topic->is_real && topic->race.n_left == 0)
            continue;
        g_array_append_val(races, topic->race);
        g_array_ref(topic->race.ranks);
    }
}

ClewExploration *clew_explore(ClewRun *recording, const ClewExploreWish *wish, GError **error) {
    g_autoptr(ClewTrials) trials = clew_trials_new(recording, wish, error);
    if (!trials)
        return NULL;
    g_autoptr(ClewExploration) result = g_new(ClewExploration, 1);
    *result = (ClewExploration){.n_orders = 1,
                                .races = g_array_new(FALSE, FALSE, sizeof(ClewRace)),
                                .is_whole = recording->plan->is_whole,
                                .n_known_errors = trials->recording->trial->errors->len,
                                .recorded_status = trials->recording->trial->end.status};
    g_auto(ClewAgenda) agenda = clew_agenda_make(wish->most_runs);
    g_autoptr(GHashTable) hopeless = g_hash_table_new(NULL, NULL);
    g_autoptr(GError) failure = NULL;
    Explorer explorer = {wish, result, trials, &agenda, .hopeless = hopeless};
    clew_agenda_add(&agenda, trials->recording);
    work_through(&explorer, &failure);
    g_clear_pointer(&explorer.parent, clew_study_free);
    g_clear_pointer(&explorer.varying, g_hash_table_unref);
    result->was_interrupted = g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    if (failure && !result->was_interrupted) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    list_races(&agenda, result->races);
    return g_steal_pointer(&result);
}

void clew_exploration_free(ClewExploration *exploration) {
    ClewFailure *failure = exploration->failure;
    if (failure) {
        g_free(failure->bundle);
        g_free(failure->output);
        g_ptr_array_unref(failure->errors);
        g_array_unref(failure->changes);
        g_free(failure);
    }
    g_array_unref(exploration->races);
    g_free(exploration->departure);
    g_free(exploration);
}
