#include "profile/timing.h"

#include "base/parallel.h"
#include "history/one-sided/direction.h"
#include "profile/lifetime.h"

#include <math.h>

enum { MOST_RANKS_SAID = 3 };

#define LEAST_SHARE_SAID 0.01

typedef struct {
    const ClewHistory *history;
    ClewRankTiming *ranks;
    ClewWaits *waits;         /* of a trace with calls */
    ClewEvent *last_arrivals; /* of one without, by instance */
    gboolean is_followed;
} Survey;

static inline double time_of(const ClewHistory *history, ClewEvent event) {
    return clew_history_seconds(history, CLEW_FIELD_TIME, event);
}

static inline double entry_of(const ClewHistory *history, ClewCall call) {
    return (double)clew_call_code(&history->calls, CLEW_CALLS_ENTRY, call) / 1e9;
}

/* A table has a receive's time where it ended, and not where it was posted. */
double clew_timing_arrival(const ClewHistory *history, const ClewWait *wait) {
    if (wait->call != CLEW_NONE)
        return entry_of(history, clew_history_start_call(history, wait->latecomer));
    double late = time_of(history, wait->latecomer);
    return clew_history_type(history, wait->row) == CLEW_WRITE
               ? MIN(late, time_of(history, wait->row) + (double)wait->nanoseconds / 1e9)
               : late;
}

static void keep_those_of_part(const Survey *survey, guint32 pid, GArray *waits) {
    guint n_kept = 0;
    for (guint i = 0; i < waits->len; i++) {
        ClewWait wait = g_array_index(waits, ClewWait, i);
        if (!clew_history_has_seen_call(survey->history, pid, wait.call) &&
            (!survey->is_followed || clew_call_code(&survey->history->calls, CLEW_CALLS_DURATION,
                                                    wait.call) != CLEW_NIL_CODE))
            g_array_index(waits, ClewWait, n_kept++) = wait;
    }
    g_array_set_size(waits, n_kept);
}

static void survey_calls(gpointer data, guint worker G_GNUC_UNUSED, guint pid) {
    const Survey *survey = data;
    const ClewCalls *calls = &survey->history->calls;
    ClewRankTiming *rank = &survey->ranks[pid];
    ClewCall first = calls->first[pid];
    ClewCall end = clew_end_of_traced_calls(survey->history, pid);
    if (first == end)
        return;
    clew_waits_list(survey->waits, pid, rank->waits);
    if (survey->history->dropped)
        keep_those_of_part(survey, pid, rank->waits);
    rank->begin = clew_function_starts_mpi(clew_call_function(calls, first))
                      ? (double)clew_call_end(calls, first) / 1e9
                      : entry_of(survey->history, first);
    rank->end = clew_function_ends_mpi(clew_call_function(calls, end - 1))
                    ? entry_of(survey->history, end - 1)
                    : (double)clew_call_end(calls, end - 1) / 1e9;
}

ClewEvent *clew_find_last_arrivals(const ClewHistory *history) {
    ClewEvent *last = g_new0(ClewEvent, history->n_instances + 1);
    for (guint32 i = 0; i < history->n_instances; i++) {
        const ClewInstance *instance = &history->instances[i];
        last[i] = CLEW_NONE;
        for (guint32 slot = instance->first; slot < instance->end; slot++)
            if (last[i] == CLEW_NONE ||
                time_of(history, history->members[slot]) > time_of(history, last[i]))
                last[i] = history->members[slot];
    }
    return last;
}

ClewEvent clew_event_latecomer(const ClewHistory *history, const ClewEvent *last_arrivals,
                               ClewEvent event) {
    const ClewInstance *instance = clew_history_instance(history, event);
    if (clew_history_type(history, event) == CLEW_ONE_SIDED)
        return clew_history_last_handover(history, event);
    ClewEvent late = history->link[event];
    if (instance)
        late = clew_history_type(history, event) == CLEW_READ
                   ? instance->root
                   : last_arrivals[instance - history->instances];
    return late == event ? CLEW_NONE : late;
}

static ClewWait wait_of_event(const Survey *survey, ClewEvent event) {
    const ClewHistory *history = survey->history;
    double nanoseconds = round(clew_history_seconds(history, CLEW_FIELD_WAIT, event) * 1e9);
    ClewEvent late = clew_event_latecomer(history, survey->last_arrivals, event);
    if (!(nanoseconds > 0) || late == CLEW_NONE)
        return (ClewWait){0};
    return (ClewWait){CLEW_NONE, event, late, (gint64)MIN(nanoseconds, 0x1p62)};
}

static void survey_events(gpointer data, guint worker G_GNUC_UNUSED, guint pid) {
    const Survey *survey = data;
    const ClewHistory *history = survey->history;
    ClewRankTiming *rank = &survey->ranks[pid];
    ClewWait longest = {0};
    for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++) {
        double time = time_of(history, event);
        double end = time + clew_history_seconds(history, CLEW_FIELD_DURATION, event);
        rank->begin = MIN(rank->begin, time);
        rank->end = MAX(rank->end, end);
        ClewWait wait = wait_of_event(survey, event);
        longest = wait.nanoseconds >= longest.nanoseconds ? wait : longest;
        if (longest.nanoseconds == 0 || clew_event_shares_call(history, event))
            continue;
        g_array_append_val(rank->waits, longest);
        longest = (ClewWait){0};
    }
}

ClewTiming clew_timing_measure(ClewCheckContext *context) {
    const ClewHistory *history = context->history;
    ClewTiming timing = {context, g_new0(ClewRankTiming, history->n_procs + 1)};
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        timing.ranks[pid] =
            (ClewRankTiming){g_array_new(FALSE, FALSE, sizeof(ClewWait)), INFINITY, -INFINITY};
    g_autoptr(ClewWaits) waits = history->calls.count > 0 ? clew_waits_new(history) : NULL;
    g_autofree ClewEvent *last_arrivals = waits ? NULL : clew_find_last_arrivals(history);
    Survey survey = {history, timing.ranks, waits, last_arrivals, context->is_followed};
    clew_pipeline_run(&(ClewPipeline){history->n_procs, clew_count_workers(CLEW_MOST_WORKERS),
                                      waits ? survey_calls : survey_events, NULL, &survey},
                      NULL);
    double begin = INFINITY;
    for (guint32 pid = 0; pid < history->n_procs; pid++) {
        begin = MIN(begin, timing.ranks[pid].begin);
        timing.last = timing.ranks[pid].end >= timing.ranks[timing.last].end ? pid : timing.last;
    }
    double end = timing.ranks[timing.last].end;
    timing.span = end - begin - clew_history_dark_seconds(history, begin, end);
    return timing;
}

void clew_timing_clear(ClewTiming *timing) {
    for (guint32 pid = 0; pid < timing->context->history->n_procs; pid++)
        g_array_unref(timing->ranks[pid].waits);
    g_free(timing->ranks);
}

void clew_timing_charge(GHashTable *seconds_by_rank, guint32 pid, double seconds) {
    double *sum = g_hash_table_lookup(seconds_by_rank, GUINT_TO_POINTER(pid));
    if (!sum)
        g_hash_table_insert(seconds_by_rank, GUINT_TO_POINTER(pid), sum = g_new0(double, 1));
    *sum += seconds;
}

static int compare_charges(gconstpointer a, gconstpointer b, gpointer seconds_by_rank) {
    int by_seconds = CLEW_COMPARE(*(const double *)g_hash_table_lookup(seconds_by_rank, b),
                                  *(const double *)g_hash_table_lookup(seconds_by_rank, a));
    return by_seconds ? by_seconds : CLEW_COMPARE(GPOINTER_TO_UINT(a), GPOINTER_TO_UINT(b));
}

const char *clew_timing_blame(ClewDraft *draft, GHashTable *seconds_by_rank, double total) {
    g_autoptr(GList) ranks = g_list_sort_with_data(g_hash_table_get_keys(seconds_by_rank),
                                                   compare_charges, seconds_by_rank);
    g_autoptr(GString) shares = g_string_new(NULL);
    guint n_said = 0;
    double unsaid = 0;
    for (const GList *rank = ranks; rank; rank = rank->next) {
        double share = *(const double *)g_hash_table_lookup(seconds_by_rank, rank->data) / total;
        clew_draft_add_rank(draft, GPOINTER_TO_UINT(rank->data), CLEW_CULPRIT);
        if (n_said == 0 || (n_said < MOST_RANKS_SAID && share >= LEAST_SHARE_SAID))
            g_string_append_printf(shares, "%srank %u (%.0f%%)", n_said++ ? ", " : "",
                                   GPOINTER_TO_UINT(rank->data), 100 * share);
        else
            unsaid += share;
    }
    guint n_others = g_hash_table_size(seconds_by_rank) - n_said;
    if (n_others > 0 && unsaid >= LEAST_SHARE_SAID)
        g_string_append_printf(shares, " and %s",
                               clew_words_count(draft->words, n_others, "other"));
    return clew_words_format(draft->words, "%s", shares->str);
}
