/* A stretch of time on a stretch of ranks, as the user drags it out on the timeline. */
#pragma once

#include "history/history.h"

typedef struct {
    gboolean in_seconds; /* else in logical time */
    double start;
    double end;
    guint32 first_rank;
    guint32 end_rank;
} ClewTimeRange;

/* Where a row stands on one of the two clocks, or NAN if the trace does not say. */
double clew_row_time(const ClewHistory *history, ClewEvent row, gboolean in_seconds);

/* An event is in a range if its call overlaps it. */
gboolean clew_time_range_holds(const ClewTimeRange *range, const ClewHistory *history,
                               ClewEvent row);

/* Either may be one without ranks, which holds nothing. */
void clew_time_range_widen(ClewTimeRange *range, const ClewTimeRange *other);

/* The events in it, ascending. */
GArray *clew_time_range_events(const ClewTimeRange *range, const ClewHistory *history);
