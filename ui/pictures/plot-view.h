/* One plot of the Drawing Canvas, with its own zoom.
 * Signals: touched (), when a mark is picked; and drilled (statements) to show what lies behind it.
 */
#pragma once

#include "widgets/pane.h"
#include "widgets/picture.h"

#define CLEW_TYPE_PLOT_VIEW (clew_plot_view_get_type())
G_DECLARE_FINAL_TYPE(ClewPlotView, clew_plot_view, CLEW, PLOT_VIEW, ClewPane)

/* `key` is the plot's phrase, which outlasts restyling and recomputing. */
ClewPlotView *clew_plot_view_new(ClewDocument *document, const char *key);
const char *clew_plot_view_get_key(ClewPlotView *self);

void clew_plot_view_set_figure(ClewPlotView *self, const ClewFigure *figure);
const ClewFigure *clew_plot_view_get_figure(ClewPlotView *self);
ClewPicture *clew_plot_view_get_picture(ClewPlotView *self);
