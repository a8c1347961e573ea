/* The Drawing Canvas: the open plots, one at a time.
 * Emits "detach" when the user wants it in a window of its own, or back. */
#pragma once

#include "pane.h"

#define CLEW_TYPE_CANVAS (clew_canvas_get_type())

G_DECLARE_FINAL_TYPE(ClewCanvas, clew_canvas, CLEW, CANVAS, ClewPane)

/* The plot in front, or NULL. */
const ClewFigure *clew_canvas_get_figure(ClewCanvas *self);
