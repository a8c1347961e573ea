/* The chain of work that decided how long the run took. It is followed back from the last event,
 * and changes rank wherever a call was kept waiting. */
#include "profile/timing.h"

/* Goes back from `end` to an event that was kept waiting, and returns its late partner, or
 * CLEW_NONE. */
static ClewEvent find_turn(const ClewTiming *timing, guint32 pid, ClewEvent *end, double now) {
    const ClewHistory *history = timing->context->history;
    while (*end > history->first[pid]) {
        ClewEvent event = --*end;
        ClewEvent late = clew_history_seconds(history, CLEW_FIELD_WAIT, event) > 0
                             ? clew_timing_latecomer(timing, event)
                             : CLEW_NONE;
        if (late != CLEW_NONE && clew_history_seconds(history, CLEW_FIELD_TIME, late) <= now)
            return late;
    }
    return CLEW_NONE;
}

void clew_report_critical_path(const ClewTiming *timing) {
    const ClewHistory *history = timing->context->history;
    g_autoptr(GHashTable) seconds_by_rank = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    /* By rank: the events from here on have been looked at. */
    g_autofree ClewEvent *ends =
        g_memdup2(history->first + 1, history->n_procs * sizeof(ClewEvent));
    g_autoptr(GArray) turns = clew_ids_new();
    double end = clew_history_seconds(history, CLEW_FIELD_TIME, timing->last) +
                 clew_history_seconds(history, CLEW_FIELD_DURATION, timing->last);
    double now = end;
    for (ClewEvent event = timing->last; event != CLEW_NONE;) {
        guint32 pid = clew_history_pid(history, event);
        ends[pid] = MIN(ends[pid], turns->len ? event : event + 1);
        clew_ids_add(turns, event);
        event = find_turn(timing, pid, &ends[pid], now);
        double then =
            MIN(now, clew_history_seconds(history, CLEW_FIELD_TIME,
                                          event == CLEW_NONE ? history->first[pid] : event));
        clew_timing_charge(seconds_by_rank, pid, now - then);
        now = then;
    }
    if (!(end > now))
        return;
    ClewDraft *draft =
        clew_drafts_open(timing->context->drafts, (ClewLikeness){CLEW_FINDING_WAIT, {CLEW_NONE}});
    clew_draft_say(draft, "the critical path takes %s, on %s",
                   clew_words_duration(draft->words, end - now),
                   clew_timing_blame(draft, seconds_by_rank, end - now));
    for (guint i = turns->len; i-- > 0;)
        clew_draft_add_event(draft, clew_ids_get(turns, i), CLEW_CULPRIT);
}
