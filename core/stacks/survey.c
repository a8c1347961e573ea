#include "stacks/survey.h"

#include "base/error.h"
#include "base/io/files.h"
#include "base/text.h"
#include "formats/bundle/thread-stacks.h"
#include "formats/formats.h"
#include "stacks/sources.h"

ClewStackOrigin clew_stack_origin_copy(const ClewStackOrigin *origin) {
    return (ClewStackOrigin){origin->history ? clew_history_ref(origin->history) : NULL,
                             g_strdup(origin->folder), origin->launcher};
}

void clew_stack_origin_clear(ClewStackOrigin *origin) {
    g_clear_pointer(&origin->history, clew_history_unref);
    g_clear_pointer(&origin->folder, g_free);
}

static ClewStackSample *read_folder(const char *folder, GError **error) {
    g_autoptr(GPtrArray) names = clew_list_folder(folder);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (g_str_has_suffix(path, ".json") && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    if (paths->len > 0)
        return clew_stack_sample_open((const char *const *)paths->pdata, NULL, NULL, error);
    clew_fail(error, CLEW_ERROR_INPUT, "%s has no .json files from `clew stacks --json`", folder);
    return NULL;
}

/* The first such rank, or CLEW_NONE. */
static guint32 find_fate(const ClewHistory *history, ClewFate fate) {
    for (guint32 rank = 0; rank < history->n_procs; rank++)
        if (history->processes[rank].fate == fate)
            return rank;
    return CLEW_NONE;
}

static gboolean has_fate(const ClewHistory *history, ClewFate fate) {
    return find_fate(history, fate) != CLEW_NONE;
}

static ClewHistory *bring_up_to_date(const ClewHistory *history, const ClewProgress *progress,
                                     GError **error) {
    if (!has_fate(history, CLEW_FATE_RUNNING))
        return clew_history_ref(history);
    return clew_bundle_ask_for_stacks(history->path, progress, error)
               ? clew_history_open(history->path, progress, error)
               : NULL;
}

static void append_ending(GString *text, const ClewHistory *history) {
    guint32 dead = find_fate(history, CLEW_FATE_DIED);
    if (dead != CLEW_NONE && history->processes[dead].ending)
        g_string_append_printf(text, "Rank %u did not finish: %s.", dead,
                               clew_quark_text(history->processes[dead].ending));
    else if (has_fate(history, CLEW_FATE_RUNNING))
        g_string_append(text, "The run is still going.");
    else if (history->was_stopped)
        g_string_append(text, "The run was stopped before it had finished.");
    else if (has_fate(history, CLEW_FATE_SIGNALLED))
        g_string_append(text, "The run was ended by a signal from outside.");
    else if (has_fate(history, CLEW_FATE_CUT_OFF))
        g_string_append(text, "The trace breaks off before the end of the run.");
    else if (history->pending->len > 0)
        g_string_append(text, "The trace ends with calls that never returned.");
    else if (has_fate(history, CLEW_FATE_FINISHED))
        g_string_append(text, "The run finished, so no rank is left anywhere.");
    else
        g_string_append(text, "The trace has no call that never returned.");
}

static char *summarise(const ClewStackOrigin *origin, const ClewHistory *latest,
                       const ClewMergedStacks *merged) {
    GString *text = g_string_new(NULL);
    if (latest)
        append_ending(text, latest);
    else
        g_string_append(text, origin->folder ? "These are the stacks of all the files."
                                             : "The job is still going.");
    if (merged->n_main_classes > 1) {
        const ClewStackClass *first = merged->classes->pdata[0];
        g_string_append_printf(text, " The ranks are in %u places%s.", merged->n_main_classes,
                               first->has_faulted ? "" : ", the rarest first");
    } else if (merged->n_main_classes == 1 && merged->ranks->len > 1) {
        g_string_append_printf(text, " %u ranks are in one place.", merged->ranks->len);
    }
    return g_string_free(text, FALSE);
}

/* A rank's other threads have calls of their own, and a rank that still runs may have gone on. */
static gboolean is_in(const ClewStacks *stacks, ClewStack stack, ClewQuark call, ClewQuark site) {
    for (; stack != CLEW_NO_STACK; stack = clew_stack_caller(stacks, stack))
        if (site ? clew_stack_top(stacks, stack)->place == site
                 : !call || clew_stack_top(stacks, stack)->function == call)
            return TRUE;
    return FALSE;
}

static ClewPendingCall find_pending(const ClewHistory *history, const ClewStacks *stacks,
                                    const ClewStackClass *class) {
    const ClewCalls *calls = &history->calls;
    guint32 rank = clew_ids_get(class->ranks, 0);
    if (rank >= history->n_procs)
        return (ClewPendingCall){CLEW_NONE, CLEW_NONE};
    for (ClewCall call = calls->count ? calls->first[rank + 1] : 0;
         call > 0 && call-- > calls->first[rank];)
        if (clew_call_code(calls, CLEW_CALLS_DURATION, call) == CLEW_NIL_CODE &&
            is_in(stacks, class->stack, clew_call_site(calls, call)->call,
                  clew_call_site(calls, call)->site))
            return (ClewPendingCall){call, CLEW_NONE};
    guint n;
    const ClewEvent *rows = clew_history_pending_of(history, rank, &n);
    while (n-- > 0)
        if (is_in(stacks, class->stack, clew_history_quark(history, CLEW_FIELD_CALL, rows[n]),
                  clew_history_quark(history, CLEW_FIELD_SITE, rows[n])))
            return (ClewPendingCall){CLEW_NONE, rows[n]};
    return (ClewPendingCall){CLEW_NONE, CLEW_NONE};
}

static GArray *list_pending(const ClewHistory *history, const ClewMergedStacks *merged) {
    GArray *list = g_array_new(FALSE, FALSE, sizeof(ClewPendingCall));
    for (guint i = 0; i < merged->classes->len; i++) {
        ClewPendingCall pending = {CLEW_NONE, CLEW_NONE};
        if (history)
            pending = find_pending(history, merged->sample->stacks, merged->classes->pdata[i]);
        g_array_append_val(list, pending);
    }
    return list;
}

static ClewStackSample *take_sample(const ClewStackOrigin *origin, ClewHistory **latest,
                                    const ClewProgress *progress, GError **error) {
    if (!origin->history)
        return origin->folder ? read_folder(origin->folder, error)
                              : clew_stack_sample_attach(origin->launcher, progress, error);
    *latest = bring_up_to_date(origin->history, progress, error);
    if (!*latest)
        return NULL;
    return clew_history_has_unfinished_ranks(*latest) ? clew_stack_sample_of_history(*latest)
                                                      : clew_stack_sample_new();
}

ClewStackSurvey *clew_stack_survey_take(const ClewStackOrigin *origin, const ClewProgress *progress,
                                        GError **error) {
    g_autoptr(ClewHistory) latest = NULL;
    g_autoptr(ClewStackSample) sample = take_sample(origin, &latest, progress, error);
    if (!sample)
        return NULL;
    ClewStackSurvey *survey = g_atomic_rc_box_new0(ClewStackSurvey);
    for (gboolean shows_all = FALSE; shows_all <= TRUE; shows_all++) {
        ClewStackOutline *outline = clew_stack_outline_new(sample, shows_all);
        survey->outlines[shows_all] = outline;
        survey->pending[shows_all] = list_pending(origin->history, outline->merged);
    }
    survey->summary = summarise(origin, latest, survey->outlines[FALSE]->merged);
    survey->sources = clew_source_paths_ref(sample->sources);
    survey->dead_rank = latest ? find_fate(latest, CLEW_FATE_DIED) : CLEW_NONE;
    survey->is_live = latest ? has_fate(latest, CLEW_FATE_RUNNING) : origin->launcher != 0;
    return survey;
}

static void clear_survey(gpointer data) {
    ClewStackSurvey *survey = data;
    g_free(survey->summary);
    clew_source_paths_unref(survey->sources);
    for (gsize i = 0; i < G_N_ELEMENTS(survey->outlines); i++) {
        clew_stack_outline_free(survey->outlines[i]);
        g_array_unref(survey->pending[i]);
    }
}

ClewStackSurvey *clew_stack_survey_ref(const ClewStackSurvey *survey) {
    return g_atomic_rc_box_acquire((ClewStackSurvey *)survey);
}

void clew_stack_survey_unref(ClewStackSurvey *survey) {
    g_atomic_rc_box_release_full(survey, clear_survey);
}
