/* The legend: a row for each class with its count, or a scale when they lie on a gradient. */
#include "plot/painter.h"
#include "tree/node.h"

enum { ROW = 20, SWATCH = 11, GAP = 7, LONGEST_VALUE = 18 };

static char *value_label(const ClewPlot *plot, guint32 class) {
    return clew_value_label(clew_classes_value(plot->classes, class), CLEW_UNIT_NONE,
                            LONGEST_VALUE);
}

static char *count_label(const ClewPlot *plot, guint32 class) {
    return g_strdup_printf("×%u", plot->counts[class]);
}

/* A large integer may not have come through a double unchanged. */
static guint32 class_near(const ClewPlot *plot, double value) {
    guint32 class = clew_classes_find(plot->classes, clew_real(value));
    if (class != CLEW_NONE)
        return class;
    return clew_ids_get(plot->present, value == plot->scale.low ? 0 : plot->present->len - 1);
}

/* The legend may run down beside the labels of the x axis. Its last row may say "3 more". */
static GArray *listed_classes(const ClewPlot *plot, double height) {
    guint n_rows = (guint)fmax(height / ROW + 1, 3);
    if (!clew_plot_is_continuous(plot))
        return clew_plot_legend_classes(plot, plot->present->len > n_rows ? n_rows - 1 : n_rows);
    GArray *ends = clew_ids_new();
    clew_ids_add(ends, class_near(plot, plot->scale.high));
    clew_ids_add(ends, class_near(plot, plot->scale.low));
    return ends;
}

static const char *heading(const ClewPlot *plot) {
    return clew_word_text(plot->statement->expr->name);
}

double clew_legend_width(const ClewPainter *painter, double height) {
    const ClewPlot *plot = painter->figure->plot;
    g_autoptr(GArray) classes = listed_classes(plot, height);
    double width =
        fmax(clew_painter_text_width(painter, heading(plot)), plot->points->len ? 0 : 64);
    for (guint i = 0; i < classes->len; i++) {
        g_autofree char *value = value_label(plot, clew_ids_get(classes, i));
        g_autofree char *count = count_label(plot, clew_ids_get(classes, i));
        width = fmax(width, SWATCH + 2 * GAP + clew_painter_text_width(painter, value) +
                                clew_painter_text_width(painter, count));
    }
    return width;
}

static void paint_scale(const ClewPainter *painter, const GArray *ends, double x, double y) {
    g_autofree char *high = value_label(painter->figure->plot, clew_ids_get(ends, 0));
    g_autofree char *low = value_label(painter->figure->plot, clew_ids_get(ends, 1));
    clew_painter_scale(painter, clew_gradient_colour, low, high, x, y);
}

static void paint_row(const ClewPainter *painter, guint32 class, double x, double y) {
    g_autofree char *value = value_label(painter->figure->plot, class);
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
    g_autoptr(GArray) classes = listed_classes(plot, painter->area.height);
    double y = painter->area.y;
    clew_painter_use_ink(painter, 0.9);
    clew_painter_text(painter, plot->points->len ? heading(plot) : "no points", x, y, 0, 0);
    if (clew_plot_is_continuous(plot)) {
        paint_scale(painter, classes, x, y + ROW + 2);
        return;
    }
    for (guint i = 0; i < classes->len; i++)
        paint_row(painter, clew_ids_get(classes, i), x, y + ROW * (i + 1.5));
    if (classes->len < plot->present->len) {
        g_autofree char *more = g_strdup_printf("%u more", plot->present->len - classes->len);
        clew_painter_text(painter, more, x, y + ROW * (classes->len + 1.5), 0, 0.5);
    }
}
