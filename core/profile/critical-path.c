#include "profile/critical-path.h"

#include "profile/timing.h"

/* The share of the path by which a rank has to be slower than others for its code to be named. */
#define LEAST_EXCESS 0.02

/* The last of the first `n_left` waits that was over by `now`, or NULL. */
static const ClewWait *find_turn(const ClewHistory *history, const GArray *waits, guint32 *n_left,
                                 double now) {
    while (*n_left > 0) {
        const ClewWait *wait = &g_array_index(waits, ClewWait, --*n_left);
        if (clew_timing_arrival(history, wait) <= now)
            return wait;
    }
    return NULL;
}

/* Gives the legs from the last to the first. */
static GArray *follow(const ClewTiming *timing) {
    const ClewHistory *history = timing->context->history;
    GArray *legs = g_array_new(FALSE, FALSE, sizeof(ClewLeg));
    g_autofree guint32 *n_left = g_new0(guint32, history->n_procs);
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        n_left[pid] = timing->ranks[pid].waits->len;
    double now = timing->ranks[timing->last].end;
    for (guint32 pid = timing->last;;) {
        const ClewWait *wait = find_turn(history, timing->ranks[pid].waits, &n_left[pid], now);
        double then =
            wait ? clew_timing_arrival(history, wait) : MIN(now, timing->ranks[pid].begin);
        ClewLeg leg = {then, now, pid, wait ? wait->latecomer : CLEW_NONE};
        g_array_append_val(legs, leg);
        if (!wait)
            return legs;
        now = then;
        pid = clew_history_pid(history, wait->latecomer);
    }
}

GArray *clew_critical_path(const ClewHistory *history) {
    if (history->n_procs == 0)
        return g_array_new(FALSE, FALSE, sizeof(ClewLeg));
    ClewCheckContext context = {history};
    g_auto(ClewTiming) timing = clew_timing_measure(&context);
    GArray *legs = follow(&timing);
    return timing.span > 0 ? legs : g_array_set_size(legs, 0);
}

GArray *clew_charge_critical_path(const ClewTiming *timing, GHashTable *seconds_by_rank) {
    const ClewHistory *history = timing->context->history;
    GArray *turns = clew_ids_new();
    if (!(timing->span > 0))
        return turns;
    if (history->first[timing->last] < history->first[timing->last + 1])
        clew_ids_add(turns, history->first[timing->last + 1] - 1);
    g_autoptr(GArray) legs = follow(timing);
    for (guint i = 0; i < legs->len; i++) {
        const ClewLeg *leg = &g_array_index(legs, ClewLeg, i);
        clew_timing_charge(seconds_by_rank, leg->rank,
                           leg->end - leg->start -
                               clew_history_dark_seconds(history, leg->start, leg->end));
        if (leg->latecomer < history->n_events)
            clew_ids_add(turns, leg->latecomer);
    }
    return turns;
}

static void add_seconds(gpointer rank G_GNUC_UNUSED, gpointer seconds, gpointer sum) {
    *(double *)sum += *(const double *)seconds;
}

void clew_report_critical_path(const ClewTiming *timing, GHashTable *seconds_by_rank,
                               const GArray *turns) {
    double seconds = 0;
    g_hash_table_foreach(seconds_by_rank, add_seconds, &seconds);
    if (!(seconds > 0))
        return;
    ClewDraft *draft =
        clew_drafts_open(timing->context->drafts, (ClewLikeness){CLEW_FINDING_WAIT, {CLEW_NONE}});
    clew_draft_say(draft, "the critical path takes %s, on %s",
                   clew_words_duration(draft->words, seconds),
                   clew_timing_blame(draft, seconds_by_rank, seconds));
    if (!turns)
        return;
    if (timing->context->history->calls.count > 0)
        clew_say_slowest_stretch(draft, clew_ids_get(draft->ranks[CLEW_CULPRIT], 0),
                                 LEAST_EXCESS * seconds);
    for (guint i = turns->len; i-- > 0;)
        clew_draft_add_event(draft, clew_ids_get(turns, i), CLEW_CULPRIT);
}
