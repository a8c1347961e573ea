#include "plot/plot.h"

#include "sheet/builtins.h"
#include "sheet/dimensions.h"
#include "sheet/eval.h"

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
    return clew_shade_colour(plot->classes, clew_class_shade(plot->classes, class, &plot->scale));
}

gboolean clew_plot_is_continuous(const ClewPlot *plot) {
    enum { MOST_TOLD_APART = 8 };
    return clew_classes_use_gradient(plot->classes) && plot->present->len > MOST_TOLD_APART;
}

static int compare_node_to_point(const void *node, const void *point) {
    return CLEW_COMPARE(*(const guint32 *)node, ((const ClewPoint *)point)->node);
}

guint32 clew_plot_find_point(const ClewPlot *plot, guint32 node) {
    const GArray *points = plot->points;
    for (; points->len > 0 && node != CLEW_NONE; node = plot->nodes.tree->parent[node]) {
        const ClewPoint *point =
            bsearch(&node, points->data, points->len, sizeof *point, compare_node_to_point);
        if (point)
            return (guint32)(point - clew_plot_point(plot, 0));
    }
    return CLEW_NONE;
}

ClewPlot *clew_plot_ref(const ClewPlot *plot) {
    return g_atomic_rc_box_acquire((ClewPlot *)plot);
}

static void clear_plot(gpointer data) {
    ClewPlot *plot = data;
    clew_id_set_unref((ClewIdSet *)plot->nodes.ys);
    clew_id_set_unref((ClewIdSet *)plot->nodes.all_ys);
    clew_id_set_unref((ClewIdSet *)plot->nodes.zs);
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

typedef struct {
    ClewPlot *plot;
    ClewScaleSurvey survey;
} Gathering;

/* A value that is not plotted needs a class only until it is clear that colours go by the scale. */
static gboolean add_point(ClewValue anchor, ClewValue value, gpointer data,
                          GError **error G_GNUC_UNUSED) {
    ClewPlot *plot = ((Gathering *)data)->plot;
    const ClewPlotNodes *nodes = &plot->nodes;
    clew_scale_survey_add(&((Gathering *)data)->survey, value, TRUE);
    guint32 z = clew_id_set_has(nodes->ys, anchor.id) ? anchor.id : CLEW_NONE;
    while (z != CLEW_NONE && !clew_id_set_has(nodes->zs, z))
        z = nodes->tree->parent[z];
    if (z == CLEW_NONE && clew_value_is_number(value) && clew_classes_use_gradient(plot->classes))
        return TRUE;
    guint32 class = clew_classes_add(plot->classes, value);
    if (class == CLEW_NONE || z == CLEW_NONE)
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

static void add_to_survey(ClewClasses *classes, ClewScaleSurvey *survey, ClewValue value,
                          const ClewIdSet *holders, ClewValue node) {
    if (classes)
        clew_classes_add(classes, value);
    clew_scale_survey_add(survey, value,
                          clew_id_set_next(holders, node.id + 1) >= node.tree->end[node.id]);
}

ClewScale clew_plot_survey(ClewClasses *classes, const ClewSheet *sheet, const ClewTree *tree,
                           ClewQuark name) {
    const ClewStoredAttribute *stored = clew_stored_find(tree->stored, name);
    g_autoptr(GPtrArray) formulas = clew_sheet_find(sheet, tree, name);
    if (!stored && formulas->len == 0)
        return (ClewScale){0};
    g_autoptr(ClewIdSet) holders = clew_sheet_find_holders(sheet, tree, name);
    ClewScaleSurvey survey = CLEW_EMPTY_SURVEY;
    for (guint i = 0; i < formulas->len; i++) {
        const ClewFormula *formula = formulas->pdata[i];
        guint32 row = 0;
        CLEW_FOREACH_NODE (node, formula->anchors)
            add_to_survey(classes, &survey, clew_column_get(&formula->values, row++), holders,
                          clew_node(tree, node));
    }
    for (guint32 node = 0; stored && node < tree->n_nodes; node++)
        add_to_survey(classes, &survey, clew_stored_get(tree->stored, stored, node), holders,
                      clew_node(tree, node));
    return clew_scale_fit(&survey, clew_sheet_unit(sheet, tree, name));
}

static gboolean is_sum(const ClewExpr *expr) {
    if (expr->kind == CLEW_EXPR_OPERATOR && expr->op == CLEW_OP_ADD)
        return is_sum(expr->args[0]) && is_sum(expr->args[1]);
    return expr->kind == CLEW_EXPR_BUILTIN &&
           (expr->target == clew_builtin_find("sum") || expr->target == clew_builtin_find("count"));
}

static gboolean adds_up(const ClewSheet *sheet, const ClewTree *tree, ClewQuark name) {
    g_autoptr(GPtrArray) formulas = clew_sheet_find(sheet, tree, name);
    gboolean all = formulas->len > 0;
    for (guint i = 0; i < formulas->len; i++)
        all = all && is_sum(((const ClewFormula *)formulas->pdata[i])->statement->expr);
    return all;
}

static gboolean reads(const ClewExpr *expr, ClewQuark attribute) {
    gboolean found = expr->kind == CLEW_EXPR_ATTRIBUTE && expr->name.text == attribute;
    for (guint i = 0; i < expr->n_args; i++)
        found = found || reads(expr->args[i], attribute);
    return found;
}

/* A field has the colours of the first column that sums it. */
static ClewScale scale_of_sums(const ClewPlot *plot, const ClewSheet *sheet) {
    const ClewTree *tree = plot->nodes.tree;
    for (guint i = 0; plot->unit != CLEW_UNIT_NONE && i < sheet->formulas->len; i++) {
        const ClewFormula *formula = sheet->formulas->pdata[i];
        if (formula->tree == tree && is_sum(formula->statement->expr) &&
            reads(formula->statement->expr, plot->statement->expr->name.text) &&
            clew_sheet_unit(sheet, tree, formula->name) == plot->unit)
            return clew_plot_survey(NULL, sheet, tree, formula->name);
    }
    return (ClewScale){0};
}

/* The values may lie outside the column's, as where it hides a built-in on some nodes only. */
static void choose_scale(ClewPlot *plot, const ClewSheet *sheet, const ClewScaleSurvey *own) {
    ClewScale shared =
        clew_plot_survey(plot->classes, sheet, plot->nodes.tree, plot->statement->expr->name.text);
    if (shared.low == shared.high && !plot->statement->expr->is_computed)
        shared = scale_of_sums(plot, sheet);
    gboolean covers =
        shared.low < shared.high && shared.low <= own->least && shared.high >= own->most;
    plot->scale = covers ? shared : clew_scale_fit(own, plot->unit);
}

static guint32 find_holder(const ClewPlotNodes *nodes) {
    if (nodes->ys->count == nodes->all_ys->count && !nodes->ys_are_children)
        return CLEW_NONE;
    guint32 holder = clew_id_set_next(nodes->ys, 0);
    guint32 last = clew_id_set_nth(nodes->ys, nodes->ys->count - 1);
    if (holder != 0 &&
        (nodes->ys_are_children || clew_tree_role(nodes->tree, holder) >= CLEW_ROLE_PROC))
        holder = nodes->tree->parent[holder];
    while (nodes->tree->end[holder] <= last)
        holder = nodes->tree->parent[holder];
    return holder;
}

static void describe_points(ClewPlot *plot) {
    const ClewTree *tree = plot->nodes.tree;
    g_autoptr(GArray) seen = g_array_new(FALSE, TRUE, sizeof(guint8));
    plot->ys_are_ranks = plot->rows_are_pids && plot->points->len > 0;
    for (guint i = 0; i < plot->points->len && plot->rows_are_pids; i++) {
        const ClewPoint *point = clew_plot_point(plot, i);
        plot->ys_are_ranks &= clew_tree_role(tree, point->node) == CLEW_ROLE_PROC;
        if (point->row >= seen->len)
            g_array_set_size(seen, point->row + 1);
        plot->ranks_repeat |= g_array_index(seen, guint8, point->row);
        g_array_index(seen, guint8, point->row) = TRUE;
    }
    if (!plot->classes->numeric || plot->present->len == 0)
        return;
    guint32 last = clew_ids_get(plot->present, plot->present->len - 1);
    plot->least =
        clew_value_to_real(clew_classes_value(plot->classes, clew_ids_get(plot->present, 0)));
    plot->most = clew_value_to_real(clew_classes_value(plot->classes, last));
}

ClewPlot *clew_plot_new(const ClewContext *context, const ClewStatement *statement,
                        ClewPlotNodes nodes, GPtrArray *hints, GError **error) {
    const ClewExpr *attribute = statement->expr;
    g_autoptr(ClewPlot) plot = g_atomic_rc_box_new0(ClewPlot);
    plot->statement = clew_statement_ref(statement);
    plot->nodes = nodes;
    clew_tree_ref(nodes.tree);
    clew_id_set_ref(nodes.ys);
    clew_id_set_ref(nodes.all_ys);
    clew_id_set_ref(nodes.zs);
    plot->title = g_strdup_printf("%s(%s) wrt %s", clew_word_text(attribute->name),
                                  clew_word_text(statement->each), clew_word_text(statement->wrt));
    plot->points = g_array_new(FALSE, FALSE, sizeof(ClewPoint));
    plot->classes = clew_classes_new();
    plot->present = clew_ids_new();
    plot->y_is_z = nodes.all_ys == nodes.zs;
    plot->rows_are_pids = TRUE;
    plot->unit = clew_sheet_unit(context->sheet, nodes.tree, attribute->name.text);
    plot->adds_up = adds_up(context->sheet, nodes.tree, attribute->name.text);
    plot->holder = find_holder(&nodes);

    Gathering gathering = {plot, CLEW_EMPTY_SURVEY};
    g_autoptr(ClewEval) eval = clew_eval_new(context);
    if (!clew_eval_nodes(eval, attribute, nodes.tree, nodes.all_ys, add_point, &gathering, error))
        return NULL;
    if (hints)
        clew_eval_add_hints(eval, hints);
    choose_scale(plot, context->sheet, &gathering.survey);
    count_classes(plot);
    describe_points(plot);
    return g_steal_pointer(&plot);
}
