/* The Drawing Canvas: a tab for each open plot. It shows the one in front, or several as tiles.
 * Emits "raised" when a statement brings a plot to the front. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_CANVAS (clew_canvas_get_type())
G_DECLARE_FINAL_TYPE(ClewCanvas, clew_canvas, CLEW, CANVAS, ClewPane)

/* The plot in front, or NULL. */
const ClewFigure *clew_canvas_get_figure(ClewCanvas *self);

void clew_canvas_set_tiled(ClewCanvas *self, gboolean is_tiled);
