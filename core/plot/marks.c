/* Paints the data. */
#include "plot/raster.h"
#include "plot/thinning.h"

enum { MANY_MARKS = 4000, MOST_VECTOR_MARKS = 20000, RARE_SHARE = 50, MOST_RINGS = 16 };

/* Cairo's coordinates overflow far outside the picture, where zooming in can put them. */
static double within_reach(double pixels) {
    return fmax(-1e6, fmin(pixels, 1e6));
}

static gboolean is_rare(const ClewFigure *figure, const ClewMark *mark) {
    return (guint64)mark->weight * RARE_SHARE < figure->plot->points->len;
}

/* As if they were spread evenly. */
static double count_in_view(const ClewPainter *painter) {
    return painter->figure->n_marks * painter->drawing->zoom.x.size * painter->drawing->zoom.y.size;
}

static cairo_rectangle_t speck_of(const ClewPainter *painter, const ClewMark *mark) {
    return (cairo_rectangle_t){floor(clew_painter_x(painter, mark->x)) - 2,
                               floor(clew_painter_y(painter, mark->y)) - 2, 4, 4};
}

static void trace_rectangle(const ClewPainter *painter, cairo_rectangle_t box) {
    cairo_rectangle(painter->cr, box.x, box.y, box.width, box.height);
}

static void trace_dot(const ClewPainter *painter, const ClewMark *mark) {
    const ClewFigure *figure = painter->figure;
    double x = clew_painter_x(painter, mark->x);
    double y = clew_painter_y(painter, mark->y);
    double room = sqrt(painter->area.width * painter->area.height / count_in_view(painter));
    double radius = CLAMP(room / 8, is_rare(figure, mark) ? 4 : 2, 4.5);
    if (count_in_view(painter) > MANY_MARKS && !is_rare(figure, mark))
        trace_rectangle(painter, speck_of(painter, mark));
    else
        cairo_arc(painter->cr, x, y, radius, 0, 2 * G_PI);
}

/* On whole pixels, and at least `least` of them each way. */
static cairo_rectangle_t box_of(const ClewPainter *painter, const ClewMark *mark, double low,
                                double high, double least) {
    double left = round(within_reach(clew_painter_x(painter, mark->x - mark->width / 2)));
    double right = round(within_reach(clew_painter_x(painter, mark->x + mark->width / 2)));
    double top = round(within_reach(clew_painter_y(painter, high)));
    double bottom = round(within_reach(clew_painter_y(painter, low)));
    double gap = right - left > 8 && bottom - top > 8;
    double height = fmax(bottom - top - gap, least);
    return (cairo_rectangle_t){left, bottom - height, fmax(right - left - gap, least), height};
}

static gboolean are_boxes(const ClewFigure *figure) {
    return figure->bars || figure->style == CLEW_PLOT_HEATMAP;
}

static cairo_rectangle_t bar_or_cell_of(const ClewPainter *painter, const ClewMark *mark) {
    double base = painter->figure->y.names_classes ? -1 : 0;
    return painter->figure->bars
               ? box_of(painter, mark, fmin(base, mark->y), fmax(base, mark->y), 2)
               : box_of(painter, mark, mark->y - 0.5, mark->y + 0.5, 4);
}

static void trace_mark(const ClewPainter *painter, const ClewMark *mark) {
    if (are_boxes(painter->figure))
        trace_rectangle(painter, bar_or_cell_of(painter, mark));
    else
        trace_dot(painter, mark);
}

/* Joins the points of each row: one line when Y is Z, else one for each process or position. */
static void trace_series(const ClewPainter *painter) {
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
        cairo_move_to(painter->cr, clew_painter_x(painter, from.x),
                      clew_painter_y(painter, from.y));
        cairo_line_to(painter->cr, clew_painter_x(painter, to.x), clew_painter_y(painter, to.y));
    }
}

/* Too many lines to tell apart become their outline: the lowest and highest at each pixel. */
static void trace_envelope(const ClewPainter *painter, double side) {
    const ClewFigure *figure = painter->figure;
    for (guint i = 0; i < figure->n_marks;) {
        ClewMark mark = clew_figure_mark(figure, i);
        double x = floor(clew_painter_x(painter, mark.x));
        double extreme = mark.y * side;
        for (i++; i < figure->n_marks; i++) {
            mark = clew_figure_mark(figure, i);
            if (floor(clew_painter_x(painter, mark.x)) != x)
                break;
            extreme = fmax(extreme, mark.y * side);
        }
        if (fabs(x - painter->area.x) < 2 * painter->area.width)
            cairo_line_to(painter->cr, x, within_reach(clew_painter_y(painter, extreme * side)));
    }
    cairo_new_sub_path(painter->cr);
}

static void paint_lines(const ClewPainter *painter) {
    if (painter->figure->n_marks <= MANY_MARKS) {
        trace_series(painter);
    } else {
        trace_envelope(painter, 1);
        trace_envelope(painter, -1);
    }
    clew_painter_use_ink(painter, 0.4);
    cairo_set_line_width(painter->cr, 1.5);
    cairo_stroke(painter->cr);
}

static cairo_rectangle_t traced_box(cairo_t *cr) {
    cairo_rectangle_t box;
    cairo_path_extents(cr, &box.x, &box.y, &box.width, &box.height);
    return (cairo_rectangle_t){box.x, box.y, box.width - box.x, box.height - box.y};
}

static int compare_node_to_point(const void *node, const void *point) {
    return CLEW_COMPARE(*(const guint32 *)node, ((const ClewPoint *)point)->node);
}

static void ring_selection(const ClewPainter *painter, guint32 node) {
    const ClewFigure *figure = painter->figure;
    const GArray *points = figure->plot->points;
    if (figure->style == CLEW_PLOT_HISTOGRAM || points->len == 0)
        return;
    const ClewPoint *point = NULL;
    for (; !point && node != CLEW_NONE; node = figure->plot->nodes.tree->parent[node])
        point = bsearch(&node, points->data, points->len, sizeof *point, compare_node_to_point);
    if (!point)
        return;
    guint index = (guint)(point - clew_plot_point(figure->plot, 0));
    ClewMark mark = clew_figure_mark(figure, index);
    if (!clew_mark_is_in_view(painter, &mark))
        return;
    if (are_boxes(figure))
        trace_mark(painter, &mark);
    else
        cairo_arc(painter->cr, clew_painter_x(painter, mark.x), clew_painter_y(painter, mark.y),
                  7.5, 0, 2 * G_PI);
    clew_painter_use_ink(painter, 1);
    cairo_set_line_width(painter->cr, 2);
    cairo_stroke(painter->cr);
}

/* Among thousands of marks, colour alone does not catch the eye. The rarest come last. */
static void ring_rarities(const ClewPainter *painter, const GArray *marks) {
    for (guint i = marks->len; i-- > 0 && marks->len - i <= MOST_RINGS;) {
        const ClewMark *mark = &g_array_index(marks, ClewMark, i);
        if (mark->weight > MOST_RINGS || !is_rare(painter->figure, mark))
            break;
        cairo_new_sub_path(painter->cr);
        cairo_arc(painter->cr, clew_painter_x(painter, mark->x),
                  within_reach(clew_painter_y(painter, mark->y)), 6, 0, 2 * G_PI);
    }
    clew_painter_use(painter, painter->drawing->theme->background, 1);
    cairo_set_line_width(painter->cr, 3.5);
    cairo_stroke_preserve(painter->cr);
    clew_painter_use_ink(painter, 1);
    cairo_set_line_width(painter->cr, 1.2);
    cairo_stroke(painter->cr);
}

/* Paints the first `count` of the marks as pixels. */
static void paint_crowd(const ClewPainter *painter, const GArray *marks, guint count) {
    ClewRaster raster = clew_raster_begin(painter);
    ClewColour colour = {0};
    for (guint i = 0; i < count; i++) {
        const ClewMark *mark = &g_array_index(marks, ClewMark, i);
        cairo_rectangle_t box =
            (are_boxes(painter->figure) ? bar_or_cell_of : speck_of)(painter, mark);
        if (i == 0 || mark->class != mark[-1].class)
            colour = clew_plot_colour(painter->figure->plot, mark->class);
        clew_raster_fill(&raster, box, colour, 1);
        clew_painter_add_target(painter, box, mark->point);
    }
    clew_raster_end(&raster, painter);
}

void clew_paint_marks(const ClewPainter *painter, guint32 selected) {
    const ClewFigure *figure = painter->figure;
    if (figure->style == CLEW_PLOT_LINE)
        paint_lines(painter);
    g_autoptr(GArray) marks = clew_thin_out(painter, count_in_view(painter) > MANY_MARKS ? 2 : 1);
    guint n_crowded = marks->len > MOST_VECTOR_MARKS ? marks->len - MANY_MARKS : 0;
    if (n_crowded > 0)
        paint_crowd(painter, marks, n_crowded);
    for (guint i = n_crowded; i < marks->len; i++) {
        const ClewMark *mark = &g_array_index(marks, ClewMark, i);
        clew_painter_use(painter, clew_plot_colour(figure->plot, mark->class), 1);
        trace_mark(painter, mark);
        clew_painter_add_target(painter, traced_box(painter->cr), mark->point);
        cairo_fill(painter->cr);
    }
    if (count_in_view(painter) > MANY_MARKS)
        ring_rarities(painter, marks);
    ring_selection(painter, selected);
}
