/* The frame of a drawing: layout, title and axes. */
#include "plot/painter.h"

enum { MARGIN = 14, LINE = 18, TICK_GAP = 6, PIXELS_PER_Y_TICK = 45, MOST_TICKS = 64 };

const ClewTheme clew_light_theme = {{1, 1, 1}, {0.12, 0.12, 0.14}};
const ClewTheme clew_dark_theme = {{0.118, 0.118, 0.118}, {0.93, 0.93, 0.93}};

void clew_painter_use_ink(const ClewPainter *painter, double alpha) {
    ClewColour ink = painter->theme->ink;
    cairo_set_source_rgba(painter->cr, ink.red, ink.green, ink.blue, alpha);
}

void clew_painter_use_class(const ClewPainter *painter, guint32 class) {
    ClewColour colour = clew_class_colour(painter->figure->plot->classes, class);
    cairo_set_source_rgb(painter->cr, colour.red, colour.green, colour.blue);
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

static void use_font(const ClewPainter *painter, const char *name) {
    PangoFontDescription *font = pango_font_description_from_string(name);
    pango_layout_set_font_description(painter->layout, font);
    pango_font_description_free(font);
}

static void pad_axes(ClewPainter *painter) {
    const ClewFigure *figure = painter->figure;
    ClewAxis *y = &painter->y;
    double pad = (y->high - y->low) * 0.06;
    if (figure->style == CLEW_PLOT_HEATMAP)
        pad = 0.5;
    else if (y->is_whole || pad == 0)
        pad = fmax(pad, y->is_whole ? fmax(0.5, fabs(y->high) * 1e-9) : fabs(y->high) / 2);
    y->low -= figure->bars && y->low == 0 ? 0 : pad;
    y->high += pad;
    pad = figure->bars ? (painter->x.high - painter->x.low) * 0.02 : 0;
    painter->x.low -= pad;
    painter->x.high += figure->n_marks ? pad : 1;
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
        stroke_line(painter, area->x, y, area->width, 0, 0.1);
        clew_painter_use_ink(painter, 0.7);
        clew_painter_text(painter, label, area->x - TICK_GAP, y, 1, 0.5);
    }
    cairo_save(painter->cr);
    cairo_translate(painter->cr, MARGIN, round(area->y + area->height / 2));
    cairo_rotate(painter->cr, -G_PI / 2);
    clew_painter_use_ink(painter, 0.9);
    clew_painter_text(painter, painter->y.title, 0, 0, 0.5, 0.2);
    cairo_restore(painter->cr);
}

static void paint_x_axis(const ClewPainter *painter) {
    const cairo_rectangle_t *area = &painter->area;
    double bottom = area->y + area->height;
    g_autoptr(GArray) dense = list_ticks(&painter->x, area->width / 40);
    double room = widest_label(painter, &painter->x, dense) + 24;
    g_autoptr(GArray) ticks = list_ticks(&painter->x, area->width / fmax(room, 40));
    stroke_line(painter, area->x, bottom, area->width, 0, 0.5);
    for (guint i = 0; i < ticks->len; i++) {
        double tick = g_array_index(ticks, double, i);
        double x = clew_painter_x(painter, tick);
        g_autofree char *label = clew_figure_tick_label(painter->figure, &painter->x, tick);
        stroke_line(painter, x, bottom, 0, 4, 0.5);
        clew_painter_use_ink(painter, 0.7);
        clew_painter_text(painter, label, x, bottom + TICK_GAP, 0.5, 0);
    }
    clew_painter_use_ink(painter, 0.9);
    clew_painter_text(painter, painter->x.title, area->x + area->width / 2,
                      bottom + TICK_GAP + LINE, 0.5, 0);
}

static void paint_all(ClewPainter *painter, double width, double height) {
    cairo_rectangle_t *area = &painter->area;
    use_font(painter, "Sans Bold 14px");
    clew_painter_use_ink(painter, 1);
    clew_painter_text(painter, painter->figure->plot->title, MARGIN, MARGIN, 0, 0.15);
    use_font(painter, "Sans 12px");

    area->y = MARGIN + LINE + 10;
    area->height = height - area->y - MARGIN - 2 * LINE;
    g_autoptr(GArray) ticks = list_ticks(&painter->y, area->height / PIXELS_PER_Y_TICK);
    area->x = MARGIN + LINE + widest_label(painter, &painter->y, ticks) + TICK_GAP;
    area->width = width - area->x - 2 * MARGIN - clew_legend_width(painter, area->height);
    if (area->width < 1 || area->height < 1)
        return;
    paint_y_axis(painter, ticks);
    paint_x_axis(painter);
    clew_paint_marks(painter);
    clew_paint_legend(painter, area->x + area->width + MARGIN);
}

void clew_figure_draw(const ClewFigure *figure, const ClewTheme *theme, cairo_t *cr, double width,
                      double height) {
    g_autoptr(PangoLayout) layout = pango_cairo_create_layout(cr);
    ClewPainter painter = {figure, theme, cr, layout, {0, 0, 0, 0}, figure->x, figure->y};
    pad_axes(&painter);
    cairo_save(cr);
    cairo_set_source_rgb(cr, theme->background.red, theme->background.green,
                         theme->background.blue);
    cairo_paint(cr);
    paint_all(&painter, width, height);
    cairo_restore(cr);
}
