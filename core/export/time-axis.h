/* Where each call lies on a viewer's time axis. Viewers need calls that do not overlap, and a
 * history may have overlapping times or none, so a call moves later where it must. */
#pragma once

#include "history/history.h"

typedef enum {
    CLEW_LANES_BY_RANK,   /* calls may take no time */
    CLEW_LANES_BY_THREAD, /* a call has a nanosecond to start, and one for each of its events */
} ClewLanes;

/* In nanoseconds from 0, by row. The events of one call share their span. */
typedef struct {
    gint64 *start;
    gint64 *end;
    gint64 length;
} ClewTimeAxis;

ClewTimeAxis clew_time_axis_make(const ClewHistory *history, ClewLanes lanes);
void clew_time_axis_clear(ClewTimeAxis *axis);

/* The row after the last one of the call that begins at `row`. */
ClewEvent clew_time_axis_end_of_call(const ClewHistory *history, ClewEvent row);

/* A time field as an integer of nanoseconds, or nil. */
ClewValue clew_time_axis_nanoseconds(const ClewHistory *history, ClewField field, ClewEvent row);

/* The MPI function, or else a name that says what the row is. */
ClewQuark clew_time_axis_call_name(const ClewHistory *history, ClewEvent row);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewTimeAxis, clew_time_axis_clear)
