#include "plot/plot.h"

#include "sheet/eval.h"
#include "tree/node.h"

static const struct {
    const char *name;
    const char *title;
} styles[CLEW_N_PLOT_STYLES] = {
    {"scatter", "Scatter"}, {"line", "Line"},           {"bar", "Bar"},
    {"heatmap", "Heatmap"}, {"histogram", "Histogram"},
};

const char *clew_plot_style_name(ClewPlotStyle style) {
    return styles[style].name;
}

const char *clew_plot_style_title(ClewPlotStyle style) {
    return styles[style].title;
}

gboolean clew_plot_style_parse(const char *name, ClewPlotStyle *style) {
    for (*style = 0; *style < CLEW_N_PLOT_STYLES; ++*style)
        if (g_ascii_strcasecmp(name, styles[*style].name) == 0)
            return TRUE;
    return FALSE;
}

ClewPlotStyle clew_plot_default_style(const ClewPlot *plot) {
    return plot->y_is_z ? CLEW_PLOT_LINE : CLEW_PLOT_SCATTER;
}

ClewColour clew_plot_colour(const ClewPlot *plot, guint32 class) {
    return clew_shade_colour(plot->classes, clew_class_shade(plot->classes, class, plot->scale));
}

gboolean clew_plot_is_continuous(const ClewPlot *plot) {
    enum { MOST_TOLD_APART = 8 };
    return clew_classes_use_gradient(plot->classes) && plot->present->len > MOST_TOLD_APART;
}

char *clew_plot_heading(const ClewPlot *plot) {
    const ClewPlotNodes *nodes = &plot->nodes;
    GString *heading = g_string_new(plot->title);
    if (nodes->ys->count < nodes->all_ys->count) {
        guint32 holder = clew_id_set_next(nodes->ys, 0);
        guint32 last = clew_id_set_nth(nodes->ys, nodes->ys->count - 1);
        while (nodes->tree->end[holder] <= last)
            holder = nodes->tree->parent[holder];
        clew_value_append(g_string_append(heading, " in "), clew_node(nodes->tree, holder));
    }
    return g_string_free(heading, FALSE);
}

ClewPlot *clew_plot_ref(const ClewPlot *plot) {
    return g_atomic_rc_box_acquire((ClewPlot *)plot);
}

static void clear_plot(gpointer data) {
    ClewPlot *plot = data;
    clew_id_set_unref((ClewIdSet *)plot->nodes.ys);
    clew_tree_unref((ClewTree *)plot->nodes.tree);
    clew_statement_unref(plot->statement);
    clew_classes_unref(plot->classes);
    g_array_unref(plot->points);
    g_array_unref(plot->present);
    g_free(plot->counts);
    g_free(plot->title);
}

void clew_plot_unref(ClewPlot *plot) {
    g_atomic_rc_box_release_full(plot, clear_plot);
}

static gboolean add_point(ClewValue anchor, ClewValue value, gpointer data,
                          GError **error G_GNUC_UNUSED) {
    ClewPlot *plot = data;
    const ClewPlotNodes *nodes = &plot->nodes;
    guint32 class = clew_classes_add(plot->classes, value);
    clew_scale_widen(&plot->scale, value);
    guint32 z = anchor.id;
    while (z != CLEW_NONE && !clew_id_set_has(nodes->zs, z))
        z = nodes->tree->parent[z];
    if (class == CLEW_NONE || z == CLEW_NONE || !clew_id_set_has(nodes->ys, anchor.id))
        return TRUE;
    ClewPoint point = {anchor.id, clew_id_set_rank(nodes->zs, z),
                       clew_tree_pid(nodes->tree, anchor.id), class};
    plot->rows_are_pids = plot->rows_are_pids && point.row != CLEW_NONE;
    if (point.row == CLEW_NONE)
        point.row = clew_id_set_rank(nodes->all_ys, anchor.id) - clew_id_set_rank(nodes->all_ys, z);
    g_array_append_val(plot->points, point);
    return TRUE;
}

static void count_classes(ClewPlot *plot) {
    g_autofree guint32 *renumbered = clew_classes_sort(plot->classes);
    guint n_classes = plot->classes->values->len;
    plot->counts = g_new0(guint32, n_classes);
    for (guint i = 0; i < plot->points->len; i++) {
        ClewPoint *point = &g_array_index(plot->points, ClewPoint, i);
        point->class = renumbered[point->class];
        plot->counts[point->class]++;
    }
    for (guint32 class = 0; class < n_classes; class ++)
        if (plot->counts[class] > 0)
            clew_ids_add(plot->present, class);
}

void clew_plot_add_all_classes(ClewClasses *classes, const ClewSheet *sheet, const ClewTree *tree,
                               ClewQuark name) {
    const ClewStoredAttribute *stored = clew_stored_find(tree->stored, name);
    clew_classes_add_computed(classes, sheet, tree, name);
    for (guint32 node = 0; stored && node < tree->n_nodes; node++)
        clew_classes_add(classes, clew_stored_get(tree->stored, stored, node));
}

ClewPlot *clew_plot_new(const ClewContext *context, const ClewStatement *statement,
                        ClewPlotNodes nodes, GPtrArray *hints, GError **error) {
    const ClewExpr *attribute = statement->expr;
    g_autoptr(ClewPlot) plot = g_atomic_rc_box_new0(ClewPlot);
    plot->statement = clew_statement_ref(statement);
    plot->nodes = nodes; /* the tree owns `all_ys` and `zs` */
    clew_tree_ref(nodes.tree);
    clew_id_set_ref(nodes.ys);
    plot->title = g_strdup_printf("%s(%s) wrt %s", clew_word_text(attribute->name),
                                  clew_word_text(statement->each), clew_word_text(statement->wrt));
    plot->points = g_array_new(FALSE, FALSE, sizeof(ClewPoint));
    plot->classes = clew_classes_new();
    plot->present = clew_ids_new();
    plot->y_is_z = nodes.all_ys == nodes.zs;
    plot->rows_are_pids = TRUE;
    plot->scale = CLEW_EMPTY_SCALE;

    g_autoptr(ClewEval) eval = clew_eval_new(context);
    if (!clew_eval_nodes(eval, attribute, nodes.tree, nodes.all_ys, add_point, plot, error))
        return NULL;
    if (hints)
        clew_eval_add_hints(eval, hints);
    if (attribute->is_computed || nodes.tree->stored)
        clew_plot_add_all_classes(plot->classes, context->sheet, nodes.tree, attribute->name.text);
    count_classes(plot);
    return g_steal_pointer(&plot);
}
