/* Paints the data. */
#include "plot/raster.h"
#include "plot/thinning.h"

enum { MOST_VECTOR_MARKS = 20000, RARE_SHARE = 50, MOST_RINGS = 16 };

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
    if (count_in_view(painter) > CLEW_MANY_MARKS && !is_rare(figure, mark))
        trace_rectangle(painter, speck_of(painter, mark));
    else
        cairo_arc(painter->cr, x, y, radius, 0, 2 * G_PI);
}

static gboolean are_boxes(const ClewFigure *figure) {
    return figure->bars || figure->style == CLEW_PLOT_HEATMAP;
}

/* On whole pixels, and large enough to be seen. The parts of a stack must not cover each other. */
static cairo_rectangle_t bar_or_cell_of(const ClewPainter *painter, const ClewMark *mark) {
    const ClewFigure *figure = painter->figure;
    double least = figure->bars ? 2 : 4;
    double left = round(clew_within_reach(clew_painter_x(painter, mark->x - mark->width / 2)));
    double right = round(clew_within_reach(clew_painter_x(painter, mark->x + mark->width / 2)));
    double from = round(clew_within_reach(clew_painter_y(painter, mark->y - mark->height / 2)));
    double to = round(clew_within_reach(clew_painter_y(painter, mark->y + mark->height / 2)));
    double across = mark->width * painter->area.width / (painter->x.high - painter->x.low);
    double down = mark->height * painter->area.height / (painter->y.high - painter->y.low);
    double gap = across > 8 && down > (figure->is_stacked ? 3 : 8);
    double height = fmax(fabs(to - from) - gap, figure->is_stacked ? 1 : least);
    if (!figure->bars && down < least)
        from -= least / 2;
    return (cairo_rectangle_t){left, painter->y_runs_down ? from : from - height,
                               fmax(right - left - gap, least), height};
}

static void trace_mark(const ClewPainter *painter, const ClewMark *mark) {
    if (are_boxes(painter->figure))
        trace_rectangle(painter, bar_or_cell_of(painter, mark));
    else
        trace_dot(painter, mark);
}

static cairo_rectangle_t traced_box(cairo_t *cr) {
    cairo_rectangle_t box;
    cairo_path_extents(cr, &box.x, &box.y, &box.width, &box.height);
    return (cairo_rectangle_t){box.x, box.y, box.width - box.x, box.height - box.y};
}

ClewColour clew_painter_mark_colour(const ClewPainter *painter, const ClewMark *mark) {
    ClewColour colour = clew_plot_colour(painter->figure->plot, mark->class);
    return clew_overlay_dims(painter->overlay, mark->point) ? clew_painter_dim(painter, colour)
                                                            : colour;
}

static void ring_selection(const ClewPainter *painter) {
    const ClewFigure *figure = painter->figure;
    guint32 point = clew_plot_find_point(figure->plot, painter->overlay->selected);
    if (point == CLEW_NONE || figure->style == CLEW_PLOT_HISTOGRAM)
        return;
    ClewMark mark = clew_figure_mark(figure, point);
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

void clew_paint_alarm(const ClewPainter *painter, double x, double y) {
    cairo_new_sub_path(painter->cr);
    cairo_arc(painter->cr, x, y, 6.5, 0, 2 * G_PI);
    clew_painter_use(painter, painter->drawing->theme->background, 1);
    cairo_set_line_width(painter->cr, 5);
    cairo_stroke_preserve(painter->cr);
    clew_painter_use(painter, painter->drawing->theme->alarm, 1);
    cairo_set_line_width(painter->cr, 2.5);
    cairo_stroke(painter->cr);
}

/* They take no part in thinning, and a click on one goes to it. Of a crowd, one shows in each
 * place. */
static void paint_alarms(const ClewPainter *painter) {
    enum { APART = 6 };
    const GArray *alarms = painter->overlay->alarms;
    const cairo_rectangle_t *area = &painter->area;
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; alarms && i < alarms->len; i++) {
        ClewMark mark = clew_figure_mark(painter->figure, clew_ids_get(alarms, i));
        double x = fmax(area->x, fmin(clew_painter_x(painter, mark.x), area->x + area->width));
        double y = fmax(area->y, fmin(clew_painter_y(painter, mark.y), area->y + area->height));
        if (!clew_mark_is_in_view(painter, &mark) ||
            !g_hash_table_add(taken,
                              GUINT_TO_POINTER((guint)(x / APART) << 16 | (guint)(y / APART))))
            continue;
        clew_paint_alarm(painter, x, y);
        if (count_in_view(painter) > CLEW_MANY_MARKS)
            clew_painter_add_target(painter,
                                    (cairo_rectangle_t){x - APART, y - APART, 2 * APART, 2 * APART},
                                    clew_ids_get(alarms, i));
    }
}

/* Colour alone does not catch the eye among thousands of marks, nor where a gradient puts a rare
 * class next to a common one. The rarest come last. */
static void ring_rarities(const ClewPainter *painter, const GArray *marks) {
    for (guint i = marks->len; i-- > 0 && marks->len - i <= MOST_RINGS;) {
        const ClewMark *mark = &g_array_index(marks, ClewMark, i);
        if (mark->weight > MOST_RINGS || !is_rare(painter->figure, mark))
            break;
        cairo_new_sub_path(painter->cr);
        cairo_arc(painter->cr, clew_painter_x(painter, mark->x),
                  clew_within_reach(clew_painter_y(painter, mark->y)), 6, 0, 2 * G_PI);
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
    gboolean is_searched = painter->overlay->found != NULL;
    for (guint i = 0; i < count; i++) {
        const ClewMark *mark = &g_array_index(marks, ClewMark, i);
        cairo_rectangle_t box =
            (are_boxes(painter->figure) ? bar_or_cell_of : speck_of)(painter, mark);
        if (i == 0 || is_searched || mark->class != mark[-1].class)
            colour = clew_painter_mark_colour(painter, mark);
        clew_raster_fill(&raster, box, colour, 1);
        clew_painter_add_target(painter, box, mark->point);
    }
    clew_raster_end(&raster, painter);
}

void clew_paint_marks(const ClewPainter *painter) {
    const ClewFigure *figure = painter->figure;
    clew_painter_clip(painter);
    if (figure->style == CLEW_PLOT_LINE)
        clew_paint_lines(painter);
    g_autoptr(GArray) marks =
        clew_thin_out(painter, count_in_view(painter) > CLEW_MANY_MARKS ? 2 : 1);
    guint n_crowded = marks->len > MOST_VECTOR_MARKS ? marks->len - CLEW_MANY_MARKS : 0;
    if (n_crowded > 0)
        paint_crowd(painter, marks, n_crowded);
    for (guint i = n_crowded; i < marks->len; i++) {
        const ClewMark *mark = &g_array_index(marks, ClewMark, i);
        clew_painter_use(painter, clew_painter_mark_colour(painter, mark), 1);
        trace_mark(painter, mark);
        clew_painter_add_target(painter, traced_box(painter->cr), mark->point);
        cairo_fill(painter->cr);
    }
    gboolean has_alarms = painter->overlay->alarms && painter->overlay->alarms->len > 0;
    if (!has_alarms && (count_in_view(painter) > CLEW_MANY_MARKS ||
                        (clew_classes_use_gradient(figure->plot->classes) &&
                         !clew_plot_is_continuous(figure->plot))))
        ring_rarities(painter, marks);
    ring_selection(painter);
    cairo_restore(painter->cr);
    paint_alarms(painter);
}
