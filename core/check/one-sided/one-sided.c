/* The checks of windows and files. They need what only the tracer records. */
#include "check/one-sided/races.h"
#include "check/one-sided/wrong-epochs.h"

/* Keeps this note apart from those of gaps.c. */
enum { MARK_OF_UNCOMPARED = 3 };

/* Order may pass through a job that the trace lacks. */
static void leave_out_strangers(const ClewSurvey *survey) {
    for (guint i = 0; i < survey->history->comms->len; i++) {
        const ClewComm *comm = &g_array_index(survey->history->comms, ClewComm, i);
        if (comm->has_strangers)
            g_hash_table_add(survey->faulty, GUINT_TO_POINTER(comm->name));
    }
}

static void take_survey(ClewSurvey *survey) {
    const ClewHistory *history = survey->history;
    g_autoptr(GHashTable) identities = clew_identify_files(history);
    guint32 next_local = 0;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        if (g_hash_table_size(survey->parts) > 0)
            clew_survey_windows(survey, pid, &next_local);
        if (g_hash_table_size(identities) > 0)
            clew_survey_files(survey, identities, pid);
    }
    leave_out_strangers(survey);
    if (!clew_regions_compare(survey->regions))
        clew_draft_say(
            clew_drafts_open(survey->context->drafts,
                             (ClewLikeness){CLEW_FINDING_INCOMPLETE, {MARK_OF_UNCOMPARED}}),
            "some accesses to windows or files have too many pieces to compare, so a race may have "
            "gone unseen");
}

void clew_check_one_sided(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    if (history->annotations.by_kind[CLEW_ANNOTATION_WINDOW]->len == 0 &&
        history->annotations.by_kind[CLEW_ANNOTATION_FILE]->len == 0)
        return;
    ClewSurvey survey = {context,
                         history,
                         .moments = clew_moments_new(history),
                         .meetings = clew_list_meetings(history),
                         .parts = clew_list_window_parts(history),
                         .regions = clew_regions_new(&history->type_maps),
                         .accesses = g_array_new(FALSE, FALSE, sizeof(ClewAccess)),
                         .epochs = g_array_new(FALSE, FALSE, sizeof(ClewEpoch)),
                         .faulty = g_hash_table_new(NULL, NULL)};
    take_survey(&survey);
    g_autoptr(ClewOrdering) ordering = clew_ordering_new(&survey);
    clew_check_assertions(&survey, ordering);
    clew_check_access_races(&survey, ordering);
    clew_moments_clear(&survey.moments);
    clew_meetings_clear(&survey.meetings);
    g_hash_table_unref(survey.parts);
    clew_regions_free(survey.regions);
    g_array_unref(survey.accesses);
    g_array_unref(survey.epochs);
    g_hash_table_unref(survey.faulty);
}
