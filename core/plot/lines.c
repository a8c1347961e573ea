/* Paints the lines between a plot's points, each half in the colour of its end. */
#include "plot/painter.h"

static void stroke_between(const ClewPainter *painter, const ClewMark *from, const ClewMark *to) {
    double xs[3] = {clew_painter_x(painter, from->x), 0, clew_painter_x(painter, to->x)};
    double ys[3] = {clew_painter_y(painter, from->y), 0, clew_painter_y(painter, to->y)};
    if (fmax(xs[0], xs[2]) < painter->area.x ||
        fmin(xs[0], xs[2]) > painter->area.x + painter->area.width)
        return;
    xs[1] = (xs[0] + xs[2]) / 2;
    ys[1] = (ys[0] + ys[2]) / 2;
    int stride = from->class == to->class ? 2 : 1;
    for (int i = 0; i < 2; i += stride) {
        const ClewMark *end = i == 0 ? from : to;
        clew_painter_use(painter, clew_painter_mark_colour(painter, end), 1);
        cairo_move_to(painter->cr, clew_within_reach(xs[i]), clew_within_reach(ys[i]));
        cairo_line_to(painter->cr, clew_within_reach(xs[i + stride]),
                      clew_within_reach(ys[i + stride]));
        cairo_stroke(painter->cr);
    }
}

/* Joins the points of each row: one line when Y is Z, else one for each rank or position. */
static void paint_series(const ClewPainter *painter) {
    const ClewFigure *figure = painter->figure;
    g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < figure->n_marks; i++) {
        gpointer row =
            GUINT_TO_POINTER(figure->plot->y_is_z ? 0 : clew_plot_point(figure->plot, i)->row);
        guint previous = GPOINTER_TO_UINT(g_hash_table_lookup(latest, row));
        g_hash_table_insert(latest, row, GUINT_TO_POINTER(i + 1));
        if (!previous)
            continue;
        ClewMark from = clew_figure_mark(figure, previous - 1);
        ClewMark to = clew_figure_mark(figure, i);
        if (to.x >= from.x)
            stroke_between(painter, &from, &to);
    }
}

/* Too many lines to tell apart become their outline: the lowest or highest at each pixel. */
static void paint_envelope(const ClewPainter *painter, double side) {
    const ClewFigure *figure = painter->figure;
    ClewMark previous = {.point = CLEW_NONE};
    for (guint i = 0; i < figure->n_marks;) {
        ClewMark extreme = clew_figure_mark(figure, i);
        double x = floor(clew_painter_x(painter, extreme.x));
        for (i++; i < figure->n_marks; i++) {
            ClewMark mark = clew_figure_mark(figure, i);
            if (floor(clew_painter_x(painter, mark.x)) != x)
                break;
            extreme = mark.y * side > extreme.y * side ? mark : extreme;
        }
        if (previous.point != CLEW_NONE)
            stroke_between(painter, &previous, &extreme);
        previous = extreme;
    }
}

void clew_paint_lines(const ClewPainter *painter) {
    const ClewFigure *figure = painter->figure;
    cairo_set_line_width(painter->cr, 2);
    if (figure->n_marks <= CLEW_MANY_MARKS) {
        paint_series(painter);
    } else if (figure->across != CLEW_ACROSS_RANKS || !figure->plot->ranks_repeat) {
        paint_envelope(painter, 1);
        paint_envelope(painter, -1);
    }
}
