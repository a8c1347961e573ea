/* Pixels for very many small boxes, each of which would cost cairo a thousand times more than its
 * area. */
#pragma once

#include "plot/painter.h"

typedef struct {
    cairo_surface_t *surface;
    guint32 *pixels;
    cairo_rectangle_int_t extent; /* the painter's area, rounded outwards */
    gsize stride;                 /* in pixels */
} ClewRaster;

ClewRaster clew_raster_begin(const ClewPainter *painter);

/* The box lies on whole pixels. It replaces what is there. */
void clew_raster_fill(const ClewRaster *raster, cairo_rectangle_t box, ClewColour colour,
                      double alpha);

/* Paints and frees it. */
void clew_raster_end(ClewRaster *raster, const ClewPainter *painter);
