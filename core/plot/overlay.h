/* What stands out in a drawing of a figure, beside its data. */
#pragma once

#include "plot/figure.h"

typedef struct {
    guint32 selected;     /* a node, or CLEW_NONE. The point at or above it is ringed. */
    const GArray *alarms; /* the indexes of marks that hold an exception; may be NULL */
    const guint64 *found; /* a bit for each mark that a search finds; NULL without a search */
} ClewPlotOverlay;

static inline gboolean clew_overlay_dims(const ClewPlotOverlay *overlay, guint mark) {
    return overlay->found && !clew_bits_get(overlay->found, mark);
}
