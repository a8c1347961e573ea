/* Where calls and events lie in real or logical time. None of this takes long on any trace. */
#pragma once

#include "history/history.h"

typedef struct {
    double start;
    double end;
} ClewInterval;

#define CLEW_NO_INTERVAL ((ClewInterval){INFINITY, -INFINITY})

typedef struct {
    const ClewHistory *history;
    gboolean in_seconds; /* else in logical time */
    ClewInterval axis;   /* the run, with a margin */
    double end;          /* of what is pending */
} ClewClock;

gboolean clew_history_has_times(const ClewHistory *history);
ClewClock clew_clock_make(const ClewHistory *history, gboolean in_seconds);

/* The same axis if only the beginnings of events counted. */
ClewInterval clew_clock_events_axis(const ClewClock *clock);

/* Whether bars stand for calls. Else they stand for the rows of the history. */
static inline gboolean clew_clock_shows_calls(const ClewClock *clock) {
    return clock->in_seconds && clock->history->calls.count > 0;
}

/* Each is empty if the trace gives no time for it. A row has that of the call that times it. */
ClewInterval clew_clock_call(const ClewClock *clock, ClewCall call);
ClewInterval clew_clock_row(const ClewClock *clock, ClewEvent row);

/* Where a row's edges meet it: at the start of a send, and at the end of what completes. */
double clew_clock_moment(const ClewClock *clock, ClewEvent row);

static inline gboolean clew_interval_is_empty(ClewInterval interval) {
    return !(interval.start <= interval.end);
}

static inline double clew_interval_length(ClewInterval interval) {
    return interval.end - interval.start;
}

static inline void clew_interval_widen(ClewInterval *interval, ClewInterval other) {
    interval->start = MIN(interval->start, other.start);
    interval->end = MAX(interval->end, other.end);
}

static inline gboolean clew_intervals_meet(ClewInterval a, ClewInterval b) {
    return a.start <= b.end && b.start <= a.end;
}
