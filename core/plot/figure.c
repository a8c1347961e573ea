#include "plot/figure.h"

#include "base/text.h"
#include "tree/node.h"

enum { MOST_EXACT_BARS = 24, LONGEST_TICK_LABEL = 14, LONGEST_TOOLTIP_VALUE = 80 };

#define BAR_WIDTH 0.8

/* The points of one Z stand side by side. */
static void make_bars(ClewFigure *figure) {
    const ClewPlot *plot = figure->plot;
    for (guint first = 0, end = 0; first < plot->points->len; first = end) {
        while (end < plot->points->len &&
               clew_plot_point(plot, end)->x == clew_plot_point(plot, first)->x)
            end++;
        for (guint i = first; i < end; i++) {
            ClewMark bar = clew_figure_point_mark(figure, i);
            bar.width = BAR_WIDTH / (end - first);
            bar.x += (i - first + 0.5) * bar.width - BAR_WIDTH / 2;
            g_array_append_val(figure->bars, bar);
        }
    }
}

static void make_bins(ClewFigure *figure) {
    const GArray *present = figure->plot->present;
    double low = clew_figure_height(figure, clew_ids_get(present, 0));
    double width =
        clew_figure_height(figure, clew_ids_get(present, present->len - 1)) / MOST_EXACT_BARS -
        low / MOST_EXACT_BARS;
    for (guint i = 0; i < present->len; i++) {
        guint32 class = clew_ids_get(present, i);
        double bin =
            fmin(floor((clew_figure_height(figure, class) - low) / width), MOST_EXACT_BARS - 1);
        ClewMark bar = {low + (bin + 0.5) * width, 0, width * 0.92, class, 0, CLEW_NONE};
        GArray *bars = figure->bars;
        if (bars->len == 0 || g_array_index(bars, ClewMark, bars->len - 1).x < bar.x)
            g_array_append_val(bars, bar);
        g_array_index(bars, ClewMark, bars->len - 1).y += figure->plot->counts[class];
    }
}

static void make_histogram(ClewFigure *figure) {
    const ClewPlot *plot = figure->plot;
    figure->x.names_classes = !plot->classes->numeric || plot->present->len <= MOST_EXACT_BARS;
    if (!figure->x.names_classes) {
        make_bins(figure);
        return;
    }
    for (guint i = 0; i < plot->present->len; i++) {
        guint32 class = clew_ids_get(plot->present, i);
        ClewMark bar = {i, plot->counts[class], BAR_WIDTH, class, plot->counts[class], CLEW_NONE};
        g_array_append_val(figure->bars, bar);
    }
}

static void name_axes(ClewFigure *figure) {
    const ClewPlot *plot = figure->plot;
    const char *attribute = clew_word_text(plot->statement->expr->name);
    figure->x.title = clew_word_text(plot->statement->wrt);
    figure->y.title = plot->rows_are_pids ? "process" : "position";
    if (figure->style == CLEW_PLOT_HISTOGRAM) {
        figure->x.title = attribute;
        figure->y.title = "count";
    } else if (clew_figure_plots_values(figure)) {
        figure->y.title = attribute;
        figure->y.names_classes = !plot->classes->numeric;
    }
}

static void fit_axes(ClewFigure *figure) {
    ClewAxis *x = &figure->x;
    ClewAxis *y = &figure->y;
    x->low = y->low = figure->n_marks ? INFINITY : 0;
    x->high = y->high = figure->n_marks ? -INFINITY : 0;
    x->is_whole = figure->style != CLEW_PLOT_HISTOGRAM || x->names_classes;
    y->is_whole = TRUE;
    for (guint i = 0; i < figure->n_marks; i++) {
        ClewMark mark = clew_figure_mark(figure, i);
        x->low = MIN(x->low, mark.x - mark.width / 2);
        x->high = MAX(x->high, mark.x + mark.width / 2);
        y->low = MIN(y->low, mark.y);
        y->high = MAX(y->high, mark.y);
        y->is_whole = y->is_whole && mark.y == floor(mark.y);
    }
    if (figure->bars) {
        y->low = MIN(y->low, y->names_classes ? -1 : 0);
        y->high = MAX(y->high, 0);
    }
}

static guint32 *weigh_classes(const ClewPlot *plot) {
    guint32 *weights = g_memdup2(plot->counts, plot->classes->values->len * sizeof *weights);
    guint32 stretches[CLEW_N_GRADIENT_SHADES / CLEW_SHADES_IN_STRETCH] = {0};
    for (int pass = 0; pass < 2 && clew_plot_is_continuous(plot); pass++) {
        for (guint i = 0; i < plot->present->len; i++) {
            guint32 class = clew_ids_get(plot->present, i);
            guint32 *stretch = &stretches[clew_class_shade(plot->classes, class, plot->scale) /
                                          CLEW_SHADES_IN_STRETCH];
            if (pass == 0)
                *stretch += plot->counts[class];
            else
                weights[class] = *stretch;
        }
    }
    return weights;
}

ClewFigure *clew_figure_new(const ClewPlot *plot, ClewPlotStyle style) {
    ClewFigure *figure = g_atomic_rc_box_new0(ClewFigure);
    figure->plot = clew_plot_ref(plot);
    figure->style = style;
    figure->weights = weigh_classes(plot);
    figure->places = g_new0(guint32, plot->classes->values->len);
    for (guint i = 0; i < plot->present->len; i++)
        figure->places[clew_ids_get(plot->present, i)] = i;
    if (style == CLEW_PLOT_BAR || style == CLEW_PLOT_HISTOGRAM) {
        figure->bars = g_array_new(FALSE, FALSE, sizeof(ClewMark));
        (style == CLEW_PLOT_BAR ? make_bars : make_histogram)(figure);
    }
    figure->n_marks = figure->bars ? figure->bars->len : plot->points->len;
    name_axes(figure);
    fit_axes(figure);
    return figure;
}

ClewFigure *clew_figure_ref(const ClewFigure *figure) {
    return g_atomic_rc_box_acquire((ClewFigure *)figure);
}

static void clear_figure(gpointer data) {
    ClewFigure *figure = data;
    clew_plot_unref(figure->plot);
    g_clear_pointer(&figure->bars, g_array_unref);
    g_free(figure->places);
    g_free(figure->weights);
}

void clew_figure_unref(ClewFigure *figure) {
    g_atomic_rc_box_release_full(figure, clear_figure);
}

char *clew_figure_describe_mark(const ClewFigure *figure, guint i) {
    const ClewPlot *plot = figure->plot;
    ClewMark mark = clew_figure_mark(figure, i);
    GString *text = g_string_new(clew_word_text(plot->statement->expr->name));
    if (mark.point == CLEW_NONE && !figure->x.names_classes)
        g_string_append_printf(text, " from %g to %g", mark.x - mark.width / 2,
                               mark.x + mark.width / 2);
    else
        clew_value_append_briefly(g_string_append(text, " = "),
                                  clew_classes_value(plot->classes, mark.class),
                                  LONGEST_TOOLTIP_VALUE);
    g_string_append_c(text, '\n');
    if (mark.point == CLEW_NONE) {
        clew_append_count(text, (guint64)mark.y, "point");
    } else {
        const ClewPoint *point = clew_plot_point(plot, mark.point);
        clew_node_append_path(text, plot->nodes.tree, point->node);
        if (plot->rows_are_pids)
            g_string_append_printf(text, "\non process %u", point->row);
    }
    return g_string_free(text, FALSE);
}

double clew_axis_step(const ClewAxis *axis, double most) {
    double rough = (axis->high - axis->low) / MAX(most, 1);
    if (!isnormal(rough))
        return 1;
    double power = pow(10, floor(log10(rough)));
    double step = 10 * power;
    /* The factors are 5, 2 and 1. */
    for (int factor = 5; factor > 0 && factor * power >= rough; factor /= 2)
        step = factor * power;
    return axis->is_whole ? MAX(step, 1) : step;
}

char *clew_figure_tick_label(const ClewFigure *figure, const ClewAxis *axis, double value) {
    if (!axis->names_classes) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        const char *format = value == floor(value) ? "%.12g" : "%.6g";
        return g_strdup(g_ascii_formatd(digits, sizeof digits, format, value + 0.0));
    }
    const ClewPlot *plot = figure->plot;
    GString *label = g_string_new(NULL);
    if (value >= 0 && value < plot->present->len)
        clew_value_append_briefly(
            label, clew_classes_value(plot->classes, clew_ids_get(plot->present, (gsize)value)),
            LONGEST_TICK_LABEL);
    return g_string_free(label, FALSE);
}

static int compare_rarity(gconstpointer a, gconstpointer b, gpointer counts) {
    return CLEW_COMPARE(((const guint32 *)counts)[*(const guint32 *)a],
                        ((const guint32 *)counts)[*(const guint32 *)b]);
}

GArray *clew_plot_legend_classes(const ClewPlot *plot, guint most) {
    GArray *classes = g_array_copy(plot->present);
    if (classes->len <= most)
        return classes;
    g_array_sort_with_data(classes, compare_rarity, plot->counts);
    g_array_remove_range(classes, most / 2, classes->len - most);
    g_array_sort(classes, clew_compare_ids);
    return classes;
}
