/* The layout of a plot. */
#include "plot/painter.h"

/* The room around the data, as shares of its extent. */
#define X_PADDING 0.02
#define Y_PADDING 0.06

static void pad_axes(ClewPainter *painter) {
    const ClewFigure *figure = painter->figure;
    ClewAxis *y = &painter->y;
    double pad = (y->high - y->low) * Y_PADDING;
    if (figure->style == CLEW_PLOT_HEATMAP)
        pad = 0.5;
    else if (y->is_whole || pad == 0)
        pad = fmax(pad, y->is_whole ? fmax(0.5, fabs(y->high) * 1e-9) : fabs(y->high) / 2);
    y->low -= figure->bars && y->low == 0 ? 0 : pad;
    y->high += pad;
    pad = figure->style == CLEW_PLOT_HEATMAP ? 0 : (painter->x.high - painter->x.low) * X_PADDING;
    painter->x.low -= pad;
    painter->x.high += figure->n_marks ? pad : 1;
}

void clew_figure_draw(const ClewFigure *figure, guint32 selected, ClewDrawing *drawing) {
    enum { TOP = CLEW_MARGIN + CLEW_LINE + 10, BELOW = CLEW_MARGIN + 2 * CLEW_LINE };
    g_auto(ClewPainter) painter = clew_painter_begin(drawing);
    painter.figure = figure;
    painter.x = figure->x;
    painter.y = figure->y;
    pad_axes(&painter);

    clew_painter_use_font(&painter, "Sans Bold 13px");
    clew_painter_use_ink(&painter, 1);
    g_autofree char *heading = clew_plot_heading(figure->plot);
    clew_painter_text(&painter, heading, CLEW_MARGIN, CLEW_MARGIN, 0, 0.15);
    clew_painter_use_font(&painter, NULL);

    double legend = clew_legend_width(&painter, drawing->height - TOP - BELOW);
    if (!clew_painter_add_axes(&painter, TOP, legend + 2 * CLEW_MARGIN))
        return;
    clew_paint_legend(&painter, painter.area.x + painter.area.width + CLEW_MARGIN);
    clew_painter_clip(&painter);
    clew_paint_marks(&painter, selected);
    cairo_restore(painter.cr);
}
