/* The layout of a plot. */
#include "plot/painter.h"
#include "plot/wording.h"

/* The room around the data, as shares of its extent. */
#define X_PADDING 0.02
#define Y_PADDING 0.06

enum { FEWEST_SLOTS = 4, ALARM_KEY = 20 };

static void pad_values(ClewAxis *axis, gboolean has_bars) {
    double pad = (axis->high - axis->low) * Y_PADDING;
    if (axis->is_whole || pad == 0)
        pad = fmax(pad, axis->is_whole ? fmax(0.5, fabs(axis->high) * 1e-9) : fabs(axis->high) / 2);
    axis->low -= has_bars && axis->low == 0 ? 0 : pad;
    axis->high += pad;
}

static void pad_axes(ClewPainter *painter) {
    const ClewFigure *figure = painter->figure;
    ClewAxis *along = figure->is_sideways ? &painter->y : &painter->x;
    if (figure->style == CLEW_PLOT_HEATMAP)
        return;
    pad_values(figure->is_sideways ? &painter->x : &painter->y, figure->bars != NULL);
    double pad = (along->high - along->low) * X_PADDING;
    along->low -= pad;
    along->high += pad;
    if (figure->bars && along->is_whole)
        along->high = fmax(along->high, along->low + FEWEST_SLOTS);
}

/* Returns the room that it takes at the right. */
static double paint_alarm_key(const ClewPainter *painter) {
    const GArray *alarms = painter->overlay->alarms;
    if (!alarms || alarms->len == 0)
        return 0;
    double width = clew_painter_text_width(painter, "exception");
    double x = painter->drawing->width - CLEW_MARGIN - width;
    clew_painter_use_ink(painter, 0.9);
    clew_painter_text(painter, "exception", x, CLEW_MARGIN, 0, 0.1);
    clew_paint_alarm(painter, x - ALARM_KEY / 2.0 - 2, CLEW_MARGIN + 6);
    return width + ALARM_KEY + CLEW_MARGIN;
}

static void paint_within(const ClewPainter *painter, const char *text, double y, double width,
                         PangoEllipsizeMode cut) {
    pango_layout_set_width(painter->layout, (int)fmax(width, 1) * PANGO_SCALE);
    pango_layout_set_ellipsize(painter->layout, cut);
    clew_painter_text(painter, text, CLEW_MARGIN, y, 0, 0.15);
    pango_layout_set_width(painter->layout, -1);
}

/* Returns where it ends. */
static double paint_heading(const ClewPainter *painter) {
    g_autofree char *subject = clew_plot_subject(painter->figure->plot);
    g_autofree char *place = clew_plot_place(painter->figure->plot);
    double width = painter->drawing->width - 2 * CLEW_MARGIN;
    double taken = paint_alarm_key(painter);
    clew_painter_use_font(painter, "Sans Bold 13px");
    clew_painter_use_ink(painter, 1);
    paint_within(painter, subject, CLEW_MARGIN, width - taken, PANGO_ELLIPSIZE_END);
    clew_painter_use_font(painter, NULL);
    if (!place)
        return CLEW_MARGIN + CLEW_LINE;
    clew_painter_use_ink(painter, 0.7);
    paint_within(painter, place, CLEW_MARGIN + CLEW_LINE, width, PANGO_ELLIPSIZE_START);
    return CLEW_MARGIN + 2 * CLEW_LINE - 4;
}

void clew_figure_draw_with(const ClewFigure *figure, const ClewPlotOverlay *overlay,
                           ClewDrawing *drawing) {
    enum { GAP = 8, BELOW = CLEW_MARGIN + 2 * CLEW_LINE };
    g_auto(ClewPainter) painter = clew_painter_begin(drawing);
    painter.figure = figure;
    painter.overlay = overlay;
    painter.x = figure->x;
    painter.y = figure->y;
    painter.y_runs_down = figure->y_runs_down;
    pad_axes(&painter);

    double top = paint_heading(&painter) + GAP;
    if (figure->n_marks == 0) {
        clew_painter_use_ink(&painter, 0.7);
        clew_painter_text(&painter, "No node here has a value.", drawing->width / 2,
                          drawing->height / 2, 0.5, 0.5);
        return;
    }
    double legend = clew_legend_width(&painter, drawing->height - top - BELOW);
    if (!clew_painter_add_axes(&painter, top, legend + 2 * CLEW_MARGIN))
        return;
    if (legend > 0)
        clew_paint_legend(&painter, painter.area.x + painter.area.width + CLEW_MARGIN);
    clew_paint_marks(&painter);
}

void clew_figure_draw(const ClewFigure *figure, guint32 selected, ClewDrawing *drawing) {
    clew_figure_draw_with(figure, &(ClewPlotOverlay){selected}, drawing);
}
