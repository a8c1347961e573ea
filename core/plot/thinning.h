/* Bounds the work of painting by the picture, not the points: marks that share a cell of a fine
 * grid are drawn once, as the rarest of them, so one odd rank in thousands still shows. */
#pragma once

#include "plot/painter.h"

/* Returns the ClewMarks to draw, in an order that leaves the rarest on top. Their `point` is the
 * mark's own index, so that a histogram's bar has one too. `cell` is in pixels. */
GArray *clew_thin_out(const ClewPainter *painter, double cell);

static inline gboolean clew_mark_is_in_view(const ClewPainter *painter, const ClewMark *mark) {
    return mark->x + mark->width / 2 >= painter->x.low &&
           mark->x - mark->width / 2 <= painter->x.high &&
           mark->y + mark->height / 2 >= painter->y.low &&
           mark->y - mark->height / 2 <= painter->y.high;
}
