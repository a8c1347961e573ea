/* Draws a figure on any cairo surface, so that the window, PNG, SVG and PDF agree. */
#pragma once

#include "plot/drawing.h"
#include "plot/overlay.h"

/* Rings the point at or above the node `selected`, which may be CLEW_NONE. A target's subject is
 * the index of a mark. */
void clew_figure_draw(const ClewFigure *figure, guint32 selected, ClewDrawing *drawing);
void clew_figure_draw_with(const ClewFigure *figure, const ClewPlotOverlay *overlay,
                           ClewDrawing *drawing);

enum { CLEW_FIGURE_WIDTH = 760, CLEW_FIGURE_HEIGHT = 440 };

/* The format follows from the name's ending. The file appears whole or not at all. */
gboolean clew_figure_save(const ClewFigure *figure, const char *path, GError **error);

/* Appends a small picture in characters, as detail lines. */
void clew_figure_append_text(const ClewFigure *figure, GString *out);
