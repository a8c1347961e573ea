/* The small pictures beside a machine map; private to this folder. */
#pragma once

#include "plot/painter.h"
#include "topology/layout.h"

/* Where each place falls when all fill the box, at one scale both ways. `scale` may be NULL, or
 * gets the pixels for a unit. */
ClewPlace *clew_fit_places(const ClewPlace *places, guint32 n, cairo_rectangle_t box,
                           double *scale);

void clew_paint_machine_panels(const ClewPainter *painter, const ClewLayout *layout,
                               cairo_rectangle_t column);
