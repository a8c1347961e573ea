#include "plot/painter.h"

enum {
    TICK_GAP = 6,
    PIXELS_PER_Y_TICK = 32,
    PIXELS_PER_ROW = 14,
    LEAST_PIXELS_PER_X_TICK = 32,
    GAP_BETWEEN_LABELS = 24,
    MOST_TICKS = 128,
    SCALE_WIDTH = 11,
    SCALE_HEIGHT = 140
};

ClewPainter clew_painter_begin(ClewDrawing *drawing) {
    ClewPainter painter = {drawing, NULL, drawing->cr, pango_cairo_create_layout(drawing->cr)};
    cairo_save(painter.cr);
    clew_painter_use(&painter, drawing->theme->background, 1);
    cairo_paint(painter.cr);
    clew_painter_use_font(&painter, NULL);
    return painter;
}

void clew_painter_clear(ClewPainter *painter) {
    cairo_restore(painter->cr);
    g_object_unref(painter->layout);
}

void clew_painter_use(const ClewPainter *painter, ClewColour colour, double alpha) {
    cairo_set_source_rgba(painter->cr, colour.red, colour.green, colour.blue, alpha);
}

ClewColour clew_painter_dim(const ClewPainter *painter, ClewColour colour) {
    const double kept = 0.2;
    ClewColour back = painter->drawing->theme->background;
    return (ClewColour){back.red + (colour.red - back.red) * kept,
                        back.green + (colour.green - back.green) * kept,
                        back.blue + (colour.blue - back.blue) * kept};
}

void clew_painter_use_ink(const ClewPainter *painter, double alpha) {
    clew_painter_use(painter, painter->drawing->theme->ink, alpha);
}

void clew_painter_use_font(const ClewPainter *painter, const char *description) {
    PangoFontDescription *font =
        pango_font_description_from_string(description ? description : "Sans 12px");
    pango_layout_set_font_description(painter->layout, font);
    pango_font_description_free(font);
}

void clew_painter_fill(const ClewPainter *painter, cairo_rectangle_t box) {
    cairo_rectangle(painter->cr, box.x, box.y, box.width, box.height);
    cairo_fill(painter->cr);
}

void clew_painter_add_target(const ClewPainter *painter, cairo_rectangle_t box, guint32 subject) {
    ClewTarget target = {box, subject};
    if (painter->drawing->targets)
        g_array_append_val(painter->drawing->targets, target);
}

void clew_painter_clip(const ClewPainter *painter) {
    const cairo_rectangle_t *area = &painter->area;
    cairo_save(painter->cr);
    cairo_rectangle(painter->cr, area->x, area->y, area->width, area->height);
    cairo_clip(painter->cr);
}

double clew_painter_text_width(const ClewPainter *painter, const char *text) {
    int width;
    pango_layout_set_text(painter->layout, text, -1);
    pango_layout_get_pixel_size(painter->layout, &width, NULL);
    return width;
}

void clew_painter_text(const ClewPainter *painter, const char *text, double x, double y,
                       double across, double down) {
    int width;
    int height;
    pango_layout_set_text(painter->layout, text, -1);
    pango_layout_get_pixel_size(painter->layout, &width, &height);
    cairo_move_to(painter->cr, round(x - width * across), round(y - height * down));
    pango_cairo_show_layout(painter->cr, painter->layout);
    cairo_new_path(painter->cr);
}

static GArray *list_ticks(const ClewAxis *axis, double most) {
    GArray *ticks = g_array_new(FALSE, FALSE, sizeof(double));
    double step = clew_axis_step(axis, most);
    for (int i = 0; i < MOST_TICKS; i++) {
        double tick = (ceil(axis->low / step) + i) * step;
        if (!(tick <= axis->high))
            break;
        g_array_append_val(ticks, tick);
    }
    return ticks;
}

static int compare_longest_first(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewMark *)b)->width, ((const ClewMark *)a)->width);
}

/* Where there is no room for every bar's name, the longest bars get theirs. */
static GArray *list_named_bars(const ClewPainter *painter) {
    const ClewFigure *figure = painter->figure;
    g_autoptr(GArray) longest = g_array_new(FALSE, FALSE, sizeof(ClewMark));
    double rows_a_pixel = (painter->y.high - painter->y.low) / painter->area.height;
    double next = -INFINITY;
    for (guint i = (guint)fmax(ceil(painter->y.low), 0);
         i < figure->n_marks && i <= painter->y.high; i++) {
        ClewMark bar = clew_figure_mark(figure, i);
        if (i >= next) {
            g_array_append_val(longest, bar);
            next = i + rows_a_pixel;
        } else if (bar.width > g_array_index(longest, ClewMark, longest->len - 1).width) {
            g_array_index(longest, ClewMark, longest->len - 1) = bar;
        }
    }
    g_array_sort(longest, compare_longest_first);
    GArray *ticks = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < longest->len; i++) {
        double y = g_array_index(longest, ClewMark, i).y;
        gboolean has_room = TRUE;
        for (guint k = 0; k < ticks->len && has_room; k++)
            has_room = fabs(g_array_index(ticks, double, k) - y) >= PIXELS_PER_ROW * rows_a_pixel;
        if (has_room)
            g_array_append_val(ticks, y);
    }
    return ticks;
}

/* Ranks have a label each while there is room. */
static GArray *list_y_ticks(const ClewPainter *painter) {
    const ClewAxis *y = &painter->y;
    if (y->names_points && painter->area.height >= 1)
        return list_named_bars(painter);
    gboolean all_fit = painter->y_runs_down && y->is_whole &&
                       (y->high - y->low) * PIXELS_PER_ROW <= painter->area.height;
    return list_ticks(y, painter->area.height / (all_fit ? PIXELS_PER_ROW : PIXELS_PER_Y_TICK));
}

static double widest_label(const ClewPainter *painter, const ClewAxis *axis, const GArray *ticks) {
    double widest = 0;
    for (guint i = 0; i < ticks->len; i++) {
        g_autofree char *label =
            clew_figure_tick_label(painter->figure, axis, g_array_index(ticks, double, i));
        widest = fmax(widest, clew_painter_text_width(painter, label));
    }
    return widest;
}

static void stroke_line(const ClewPainter *painter, double x, double y, double dx, double dy,
                        double alpha) {
    clew_painter_use_ink(painter, alpha);
    cairo_set_line_width(painter->cr, 1);
    cairo_move_to(painter->cr, floor(x) + 0.5, floor(y) + 0.5);
    cairo_rel_line_to(painter->cr, dx, dy);
    cairo_stroke(painter->cr);
}

static void paint_y_axis(const ClewPainter *painter, const GArray *ticks) {
    const cairo_rectangle_t *area = &painter->area;
    for (guint i = 0; i < ticks->len; i++) {
        double tick = g_array_index(ticks, double, i);
        double y = clew_painter_y(painter, tick);
        g_autofree char *label = clew_figure_tick_label(painter->figure, &painter->y, tick);
        if (painter->y.names_points)
            stroke_line(painter, area->x - 4, y, 4, 0, 0.5);
        else
            stroke_line(painter, area->x, y, area->width, 0, 0.08);
        clew_painter_use_ink(painter, 0.7);
        clew_painter_text(painter, label, area->x - TICK_GAP, y, 1, 0.5);
    }
    cairo_save(painter->cr);
    cairo_translate(painter->cr, CLEW_MARGIN, round(area->y + area->height / 2));
    cairo_rotate(painter->cr, -G_PI / 2);
    clew_painter_use_ink(painter, 0.9);
    clew_painter_text(painter, painter->y.title, 0, 0, 0.5, 0.2);
    cairo_restore(painter->cr);
}

static void paint_x_axis(const ClewPainter *painter) {
    const cairo_rectangle_t *area = &painter->area;
    double bottom = area->y + area->height;
    g_autoptr(GArray) dense = list_ticks(&painter->x, area->width / LEAST_PIXELS_PER_X_TICK);
    double room = widest_label(painter, &painter->x, dense) + GAP_BETWEEN_LABELS;
    g_autoptr(GArray) ticks =
        list_ticks(&painter->x, area->width / fmax(room, LEAST_PIXELS_PER_X_TICK));
    stroke_line(painter, area->x, bottom, area->width, 0, 0.5);
    for (guint i = 0; i < ticks->len; i++) {
        double tick = g_array_index(ticks, double, i);
        double x = clew_painter_x(painter, tick);
        if (painter->figure && painter->x.is_whole && !painter->y.names_points &&
            tick > painter->figure->x.high)
            break;
        g_autofree char *label = clew_figure_tick_label(painter->figure, &painter->x, tick);
        stroke_line(painter, x, bottom, 0, 4, 0.5);
        if (painter->y.names_points)
            stroke_line(painter, x, area->y, 0, area->height, 0.08);
        clew_painter_use_ink(painter, 0.7);
        double half = clew_painter_text_width(painter, label) / 2;
        clew_painter_text(painter, label, fmin(x, painter->drawing->width - half - 2),
                          bottom + TICK_GAP, 0.5, 0);
    }
    clew_painter_use_ink(painter, 0.9);
    clew_painter_text(painter, painter->x.title, area->x + area->width / 2,
                      bottom + TICK_GAP + CLEW_LINE, 0.5, 0);
}

static void zoom_axis(ClewAxis *axis, double start, double size) {
    double whole = axis->high - axis->low;
    axis->low += start * whole;
    axis->high = fmax(axis->low + size * whole, nextafter(axis->low, INFINITY));
}

gboolean clew_painter_add_axes(ClewPainter *painter, double top, double right) {
    ClewDrawing *drawing = painter->drawing;
    ClewRange y = drawing->zoom.y;
    zoom_axis(&painter->x, drawing->zoom.x.start, drawing->zoom.x.size);
    zoom_axis(&painter->y, painter->y_runs_down ? y.start : 1 - y.start - y.size, y.size);

    cairo_rectangle_t *area = &painter->area;
    area->y = top;
    area->height = drawing->height - top - CLEW_MARGIN - 2 * CLEW_LINE;
    g_autoptr(GArray) ticks = list_y_ticks(painter);
    area->x = CLEW_MARGIN + (*painter->y.title ? CLEW_LINE : 0) +
              widest_label(painter, &painter->y, ticks) + TICK_GAP;
    area->width = drawing->width - area->x - right;
    if (area->width < 1 || area->height < 1)
        return FALSE;
    drawing->area = *area;
    paint_y_axis(painter, ticks);
    paint_x_axis(painter);
    return TRUE;
}

void clew_painter_scale(const ClewPainter *painter, ClewRamp ramp, const char *low,
                        const char *high, double x, double y) {
    int height = (int)fmin(SCALE_HEIGHT, painter->area.y + painter->area.height - y);
    for (int i = 0; i < height; i++) {
        clew_painter_use(painter, ramp(1 - (double)i / height), 1);
        clew_painter_fill(painter, (cairo_rectangle_t){round(x), y + i, SCALE_WIDTH, 1.5});
    }
    clew_painter_use_ink(painter, 0.9);
    clew_painter_text(painter, high, x + SCALE_WIDTH + TICK_GAP, y, 0, 0);
    clew_painter_text(painter, low, x + SCALE_WIDTH + TICK_GAP, y + height, 0, 1);
}
