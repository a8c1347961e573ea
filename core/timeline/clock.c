#include "timeline/clock.h"

#include "history/locations.h"
#include "history/order/waits.h"
#include "history/time-range.h"

/* Times are nearly in order, so the run's ends are sought among this many of the ranks' first and
 * last ones. */
enum { MOST_LOOKED_AT = 100000 };

#define MARGIN 0.03
#define HALF_AN_EVENT 0.3 /* in logical time */
#define FARTHEST 1e18     /* seconds; the lengths of bars are floats */

gboolean clew_history_has_times(const ClewHistory *history) {
    return history->calls.count > 0 || clew_history_column(history, CLEW_FIELD_TIME)->length > 0;
}

/* A loop of polls lasts as long as it does in the profile. */
ClewInterval clew_clock_call(const ClewClock *clock, ClewCall call) {
    const ClewCalls *calls = &clock->history->calls;
    gint64 entry = clew_call_code(calls, CLEW_CALLS_ENTRY, call);
    gint64 duration = clew_call_code(calls, CLEW_CALLS_DURATION, call);
    double start = (double)entry / 1e9;
    if (entry == CLEW_NIL_CODE)
        return CLEW_NO_INTERVAL;
    if (duration == CLEW_NIL_CODE)
        return (ClewInterval){start, MAX(start, clock->end)};
    if (clew_call_code(calls, CLEW_CALLS_MISSES, call) > 1) {
        guint32 rank = clew_history_rank_of_call(clock->history, call);
        gint64 last_seen = (gint64)CLAMP(clock->end * 1e9, (double)entry, 0x1p62);
        duration = MAX(duration, clew_calls_spin(calls, rank, call, last_seen));
    }
    return (ClewInterval){start, start + (double)MAX(duration, 0) / 1e9};
}

static gboolean is_pending(const ClewHistory *history, ClewEvent row) {
    return row >= history->n_events || history->flags[row] & CLEW_FLAG_PENDING;
}

ClewInterval clew_clock_row(const ClewClock *clock, ClewEvent row) {
    const ClewHistory *history = clock->history;
    if (clew_clock_shows_calls(clock)) {
        ClewCall call = clew_history_call_of(history, row);
        return call == CLEW_NONE ? CLEW_NO_INTERVAL : clew_clock_call(clock, call);
    }
    double time = clew_row_time(history, row, clock->in_seconds);
    if (!(fabs(time) < FARTHEST))
        return CLEW_NO_INTERVAL;
    if (!clock->in_seconds)
        return (ClewInterval){time - HALF_AN_EVENT, time + HALF_AN_EVENT};
    double duration = clew_history_seconds(history, CLEW_FIELD_DURATION, row);
    double end = duration > 0 ? time + MIN(duration, FARTHEST) : time;
    return (ClewInterval){time, is_pending(history, row) ? MAX(end, clock->end) : end};
}

double clew_clock_moment(const ClewClock *clock, ClewEvent row) {
    const ClewHistory *history = clock->history;
    if (!clock->in_seconds)
        return clew_row_time(history, row, FALSE);
    gboolean sends = clew_history_sends(history, row);
    ClewCall start = sends ? clew_history_start_call(history, row) : CLEW_NONE;
    ClewInterval interval =
        start == CLEW_NONE ? clew_clock_row(clock, row) : clew_clock_call(clock, start);
    if (clew_interval_is_empty(interval))
        return NAN;
    return sends || is_pending(history, row) ? interval.start : interval.end;
}

static ClewInterval with_margin(ClewInterval run) {
    if (clew_interval_is_empty(run))
        run = (ClewInterval){0, 0};
    double margin =
        run.end > run.start ? clew_interval_length(run) * MARGIN : fmax(1, fabs(run.start) * 1e-6);
    return (ClewInterval){run.start - margin, run.end + margin};
}

static void take_in_beginning(ClewInterval *run, const ClewClock *clock, ClewEvent row) {
    double time = clew_row_time(clock->history, row, clock->in_seconds);
    if (fabs(time) < FARTHEST)
        clew_interval_widen(run, (ClewInterval){time, time});
}

ClewInterval clew_clock_events_axis(const ClewClock *clock) {
    const ClewHistory *history = clock->history;
    ClewInterval run = CLEW_NO_INTERVAL;
    for (guint32 rank = 0; rank < history->n_procs; rank++) {
        if (history->first[rank] < history->first[rank + 1]) {
            take_in_beginning(&run, clock, history->first[rank]);
            take_in_beginning(&run, clock, history->first[rank + 1] - 1);
        }
    }
    for (ClewEvent row = history->n_events; row < history->n_rows; row++)
        take_in_beginning(&run, clock, row);
    return with_margin(run);
}

/* A rank that did not finish went on in silence until it was last seen. */
static ClewInterval lifetime(const ClewClock *clock, guint32 rank) {
    const ClewHistory *history = clock->history;
    gboolean has_calls = clew_clock_shows_calls(clock);
    const guint32 *first = (has_calls ? history->calls.first : history->first) + rank;
    guint32 n_at_each_end = MAX(MOST_LOOKED_AT / 2 / history->n_procs, 1);
    ClewInterval life = CLEW_NO_INTERVAL;
    for (guint32 id = first[0]; id < first[1]; id++) {
        if (id - first[0] == n_at_each_end && first[1] - id > n_at_each_end)
            id = first[1] - n_at_each_end;
        clew_interval_widen(&life, (has_calls ? clew_clock_call : clew_clock_row)(clock, id));
    }
    const ClewProcess *process = &history->processes[rank];
    if (process->fate != CLEW_FATE_FINISHED && process->fate != CLEW_FATE_UNKNOWN &&
        process->exit.active_until > 0 && process->exit.seen_until > process->exit.active_until)
        life.end += (double)(process->exit.seen_until - process->exit.active_until) / 1e9;
    return life;
}

ClewClock clew_clock_make(const ClewHistory *history, gboolean in_seconds) {
    ClewClock clock = {history, in_seconds && clew_history_has_times(history), .end = -INFINITY};
    if (!clock.in_seconds) {
        clock.axis = clew_clock_events_axis(&clock);
        clock.axis =
            (ClewInterval){clock.axis.start - HALF_AN_EVENT, clock.axis.end + HALF_AN_EVENT};
        return clock;
    }
    ClewInterval run = CLEW_NO_INTERVAL;
    for (guint32 rank = 0; rank < history->n_procs; rank++)
        clew_interval_widen(&run, lifetime(&clock, rank));
    for (ClewEvent row = history->n_events; row < history->n_rows; row++)
        clew_interval_widen(&run, clew_clock_row(&clock, row));
    clock.axis = with_margin(run);
    clock.end = clew_interval_is_empty(run) ? 0 : run.end;
    return clock;
}
