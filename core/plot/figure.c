#include "plot/figure.h"

#include "base/text.h"
#include "plot/wording.h"
#include "tree/label.h"
#include "tree/node.h"

enum { LONGEST_CLASS_LABEL = 16, LONGEST_POINT_LABEL = 26, LONGEST_TOOLTIP_VALUE = 80 };

/* The index of a proc or an event counts through the whole tree, and so means little in a part. */
static ClewAcross choose_across(const ClewFigure *figure) {
    const ClewPlot *plot = figure->plot;
    const ClewTree *tree = plot->nodes.tree;
    if (plot->points->len == 0)
        return CLEW_ACROSS_ZS;
    gboolean is_part = plot->holder != CLEW_NONE;
    ClewRole role = clew_tree_role(tree, clew_id_set_next(plot->nodes.zs, 0));
    if (role == CLEW_ROLE_PROC && plot->rows_are_pids &&
        (plot->y_is_z || clew_figure_plots_values(figure)) &&
        (is_part || !plot->ranks_repeat || figure->style == CLEW_PLOT_BAR))
        return CLEW_ACROSS_RANKS;
    return plot->y_is_z && is_part && (plot->nodes.ys_are_children || role == CLEW_ROLE_LEAF)
               ? CLEW_ACROSS_POINTS
               : CLEW_ACROSS_ZS;
}

static void name_axes(ClewFigure *figure) {
    const ClewPlot *plot = figure->plot;
    ClewAxis values = {clew_plot_quantity(plot), .unit = plot->unit,
                       .names_classes = !plot->classes->numeric};
    figure->x = (ClewAxis){figure->across == CLEW_ACROSS_RANKS ? "rank" : clew_plot_z_noun(plot),
                           .unit = CLEW_UNIT_ID};
    figure->y = (ClewAxis){plot->rows_are_pids ? "rank" : "position", .unit = CLEW_UNIT_ID};
    if (figure->style == CLEW_PLOT_HISTOGRAM) {
        figure->x = values;
        figure->y = (ClewAxis){"count"};
    } else if (clew_figure_plots_values(figure)) {
        figure->y = values;
    } else {
        figure->y_runs_down = TRUE;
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
        double value = figure->bars ? mark.height : mark.y;
        x->low = MIN(x->low, mark.x - mark.width / 2);
        x->high = MAX(x->high, mark.x + mark.width / 2);
        y->low = MIN(y->low, mark.y - mark.height / 2);
        y->high = MAX(y->high, mark.y + mark.height / 2);
        y->is_whole = y->is_whole && value == floor(value);
    }
}

static guint32 *weigh_classes(const ClewPlot *plot) {
    guint32 *weights = g_memdup2(plot->counts, plot->classes->values->len * sizeof *weights);
    guint32 stretches[CLEW_N_GRADIENT_SHADES / CLEW_SHADES_IN_STRETCH] = {0};
    for (int pass = 0; pass < 2 && clew_plot_is_continuous(plot); pass++) {
        for (guint i = 0; i < plot->present->len; i++) {
            guint32 class = clew_ids_get(plot->present, i);
            guint32 *stretch = &stretches[clew_class_shade(plot->classes, class, &plot->scale) /
                                          CLEW_SHADES_IN_STRETCH];
            if (pass == 0)
                *stretch += plot->counts[class];
            else
                weights[class] = *stretch;
        }
    }
    return weights;
}

ClewFigure *clew_figure_new_upright(const ClewPlot *plot, ClewPlotStyle style) {
    ClewFigure *figure = g_atomic_rc_box_new0(ClewFigure);
    figure->plot = clew_plot_ref(plot);
    figure->style = style;
    figure->weights = weigh_classes(plot);
    figure->places = g_new0(guint32, plot->classes->values->len);
    for (guint i = 0; i < plot->present->len; i++)
        figure->places[clew_ids_get(plot->present, i)] = i;
    figure->across = choose_across(figure);
    name_axes(figure);
    if (style == CLEW_PLOT_BAR || style == CLEW_PLOT_HISTOGRAM)
        clew_figure_make_bars(figure);
    figure->n_marks = figure->bars ? figure->bars->len : plot->points->len;
    fit_axes(figure);
    return figure;
}

ClewFigure *clew_figure_new(const ClewPlot *plot, ClewPlotStyle style) {
    ClewFigure *figure = clew_figure_new_upright(plot, style);
    if (clew_figure_suits_sideways(figure))
        clew_figure_turn(figure);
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

guint clew_figure_mark_of(const ClewFigure *figure, guint point) {
    if (figure->style != CLEW_PLOT_HISTOGRAM)
        return point;
    guint32 class = clew_plot_point(figure->plot, point)->class;
    if (figure->x.names_classes)
        return figure->places[class];
    guint bin = figure->n_marks - 1;
    while (clew_figure_mark(figure, bin).class > class)
        bin--;
    return bin;
}

char *clew_figure_class_label(const ClewFigure *figure, guint32 class) {
    const ClewPlot *plot = figure->plot;
    ClewValue value = clew_classes_value(plot->classes, class);
    double number = plot->classes->numeric ? clew_value_to_real(value) : INFINITY;
    if (fabs(number) >= 1e15 || plot->present->len == 1)
        return clew_value_label(value, plot->unit, LONGEST_CLASS_LABEL);
    double gap = INFINITY;
    guint32 place = figure->places[class];
    for (guint32 i = place ? place - 1 : 1; i <= place + 1 && i < plot->present->len; i += 2)
        gap = fmin(gap, fabs(clew_figure_height(figure, clew_ids_get(plot->present, i)) - number));
    return clew_quantity_text_apart(number, plot->unit, fmax(gap, fabs(number) * 1e-7));
}

static char *describe_bar(const ClewFigure *figure, ClewMark bar) {
    GString *text = g_string_new(clew_plot_quantity(figure->plot));
    if (figure->x.names_classes) {
        g_autofree char *value = clew_figure_class_label(figure, bar.class);
        g_string_append_printf(text, ": %s\n", value);
    } else {
        double half = (figure->plot->most - figure->plot->least) / CLEW_N_BINS / 2;
        g_autofree char *from = clew_quantity_text_apart(bar.x - half, figure->x.unit, 2 * half);
        g_autofree char *to = clew_quantity_text_apart(bar.x + half, figure->x.unit, 2 * half);
        g_string_append_printf(text, " from %s to %s\n", from, to);
    }
    clew_append_count(text, (guint64)bar.height, "point");
    return g_string_free(text, FALSE);
}

static void append_total(GString *text, const ClewFigure *figure, guint32 rank) {
    const ClewPlot *plot = figure->plot;
    double total = 0;
    for (guint i = 0; i < plot->points->len; i++)
        if (clew_plot_point(plot, i)->row == rank)
            total += clew_figure_mark(figure, i).height;
    g_autofree char *amount = clew_quantity_text(total, plot->unit);
    g_string_append_printf(text, "\nrank %u in all: %s", rank, amount);
}

char *clew_figure_describe_mark(const ClewFigure *figure, guint i) {
    const ClewPlot *plot = figure->plot;
    ClewMark mark = clew_figure_mark(figure, i);
    if (mark.point == CLEW_NONE)
        return describe_bar(figure, mark);
    const ClewPoint *point = clew_plot_point(plot, mark.point);
    g_autofree char *value = clew_value_label(clew_classes_value(plot->classes, mark.class),
                                              plot->unit, LONGEST_TOOLTIP_VALUE);
    g_autofree char *path = clew_node_path_label(plot->nodes.tree, point->node);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s: %s\n%s", clew_plot_quantity(plot), value, path);
    if (figure->is_stacked)
        append_total(text, figure, point->row);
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
    enum { MOST_TICKS = 100 };
    if (!axis->names_classes && !axis->names_points)
        return clew_quantity_tick_text(value, axis->unit, (axis->high - axis->low) / MOST_TICKS);
    const ClewPlot *plot = figure->plot;
    if (value < 0 || value >= (axis->names_points ? plot->points : plot->present)->len)
        return g_strdup("");
    if (axis->names_classes)
        return clew_figure_class_label(figure, clew_ids_get(plot->present, (gsize)value));
    g_autofree char *name =
        clew_node_label(plot->nodes.tree, clew_plot_point(plot, (guint)value)->node);
    GString *label = g_string_new(name);
    clew_shorten(label, 0, LONGEST_POINT_LABEL);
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
