/* The bar that shows which classes lie below a closed row or a box. */
#pragma once

#include <glib.h>

typedef struct {
    guint32 shade;
    double start;
    double width;
} ClewStripe;

/* Shares out a width among ascending shades, by how often each occurs. While there is room, the
 * rarest still gets a few pixels. */
GArray *clew_stripes_new(const GArray *shades, double width);
