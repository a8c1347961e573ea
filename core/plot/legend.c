/* The legend: a row for each class with its count, or the stretch of the gradient that is plotted.
 */
#include "plot/painter.h"

enum { ROW = 20, SWATCH = 11, GAP = 7 };

static char *count_label(const ClewPlot *plot, guint32 class) {
    g_autofree char *count = clew_quantity_text(plot->counts[class], CLEW_UNIT_NONE);
    return plot->present->len == plot->points->len ? g_strdup("") : g_strconcat("×", count, NULL);
}

/* The legend may run down beside the labels of the x axis. Its last row may say "3 more". */
static GArray *listed_classes(const ClewPlot *plot, double height) {
    guint n_rows = (guint)fmax(height / ROW + 1, 3);
    return clew_plot_legend_classes(plot, plot->present->len > n_rows ? n_rows - 1 : n_rows);
}

/* Rows would only repeat values that each occur once. */
static gboolean has_key(const ClewPlot *plot) {
    return clew_plot_is_continuous(plot) ||
           (clew_classes_use_gradient(plot->classes) && plot->present->len == plot->points->len);
}

static ClewKey key_of(const ClewPlot *plot) {
    return (ClewKey){plot->scale, plot->unit, plot->least, plot->most};
}

/* Where an axis names each bar and gives its value, a legend would only take their room. */
double clew_legend_width(const ClewPainter *painter, double height) {
    const ClewFigure *figure = painter->figure;
    const ClewPlot *plot = figure->plot;
    if (figure->is_sideways || plot->points->len == 0)
        return 0;
    if (has_key(plot))
        return clew_key_width(painter, key_of(plot));
    g_autoptr(GArray) classes = listed_classes(plot, height);
    double width = 0;
    for (guint i = 0; i < classes->len; i++) {
        g_autofree char *value = clew_figure_class_label(figure, clew_ids_get(classes, i));
        g_autofree char *count = count_label(plot, clew_ids_get(classes, i));
        width = fmax(width, SWATCH + 2 * GAP + clew_painter_text_width(painter, value) +
                                clew_painter_text_width(painter, count));
    }
    return classes->len < plot->present->len ? fmax(width, 4 * ROW) : width;
}

static void paint_row(const ClewPainter *painter, guint32 class, double x, double y) {
    g_autofree char *value = clew_figure_class_label(painter->figure, class);
    g_autofree char *count = count_label(painter->figure->plot, class);
    clew_painter_use(painter, clew_plot_colour(painter->figure->plot, class), 1);
    cairo_rectangle(painter->cr, round(x), round(y - SWATCH / 2.0), SWATCH, SWATCH);
    cairo_fill(painter->cr);
    clew_painter_use_ink(painter, 0.9);
    clew_painter_text(painter, value, x + SWATCH + GAP, y, 0, 0.5);
    clew_painter_use_ink(painter, 0.6);
    clew_painter_text(painter, count,
                      x + SWATCH + 2 * GAP + clew_painter_text_width(painter, value), y, 0, 0.5);
}

void clew_paint_legend(const ClewPainter *painter, double x) {
    const ClewPlot *plot = painter->figure->plot;
    double y = painter->area.y;
    if (has_key(plot)) {
        clew_paint_key(painter, key_of(plot), x, y);
        return;
    }
    g_autoptr(GArray) classes = listed_classes(plot, painter->area.height);
    for (guint i = 0; i < classes->len; i++)
        paint_row(painter, clew_ids_get(classes, i), x, y + ROW * (i + 0.4));
    if (classes->len < plot->present->len) {
        g_autofree char *more = g_strdup_printf("%u more", plot->present->len - classes->len);
        clew_painter_text(painter, more, x, y + ROW * (classes->len + 0.4), 0, 0.5);
    }
}
