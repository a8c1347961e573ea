/* Processes against time. Where events are too many to tell apart it shows their density, with the
 * selected and the troubled ones on top. */
#pragma once

#include "plot/drawing.h"
#include "view/table.h"
#include "view/time-range.h"

typedef struct {
    ClewState *state;
    ClewTable *table; /* or NULL */
    guint32 selected;
    gboolean in_seconds; /* else in logical time */
    ClewEvent ringed;    /* or CLEW_NONE */
    GArray *pointed_out; /* rows that get a halo, or NULL */
    GArray *halted_at;   /* the cut that a replay stands at, or NULL */
} ClewTimeline;

/* A target's subject is a row of the history. */
void clew_timeline_draw(const ClewTimeline *timeline, ClewDrawing *drawing);
char *clew_timeline_describe(const ClewTimeline *timeline, ClewEvent row);

/* A zoom that shows some events with their surroundings. */
ClewZoom clew_timeline_frame(const ClewTimeline *timeline, const GArray *events);

/* What a box on a drawing takes in, and the reverse: where a time lies, in the middle of a rank. */
ClewTimeRange clew_timeline_range_at(const ClewTimeline *timeline, const ClewDrawing *drawing,
                                     cairo_rectangle_t box);
void clew_timeline_locate(const ClewTimeline *timeline, const ClewDrawing *drawing, double time,
                          guint32 rank, double *x, double *y);
