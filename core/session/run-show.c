/* show, and keeping the plots up to date. */
#include "base/text.h"
#include "plot/draw.h"
#include "session/files.h"
#include "session/json.h"
#include "session/run.h"
#include "sheet/names.h"

#include <string.h>

static gboolean choose_style(ClewRun *run, const ClewPlot *plot, ClewPlotStyle *style) {
    ClewWord word = run->statement->style;
    *style = clew_plot_default_style(plot);
    if (!word.text || clew_plot_style_parse(clew_word_text(word), style))
        return TRUE;
    g_autoptr(GString) names = g_string_new(NULL);
    for (ClewPlotStyle known = 0; known < CLEW_N_PLOT_STYLES; known++)
        g_string_append_printf(names, "%s%s", known ? ", " : "", clew_plot_style_name(known));
    return clew_fail_at(run->error, word.span, CLEW_ERROR_SCRIPT,
                        "unknown plot style '%s'; there are %s", clew_word_text(word), names->str);
}

static gboolean show_the_same(const ClewPlot *a, const ClewPlot *b) {
    const ClewIdSet *ys = a->nodes.ys;
    return a->nodes.tree == b->nodes.tree && g_str_equal(a->title, b->title) &&
           memcmp(ys->bits, b->nodes.ys->bits, clew_bits_words(ys->limit) * sizeof *ys->bits) == 0;
}

static gboolean save(ClewRun *run, const ClewFigure *figure) {
    ClewWord file = run->statement->file;
    gboolean may_write = clew_run_may_write(run);
    if (may_write && !clew_figure_save(figure, clew_word_text(file), run->error)) {
        clew_error_point_at(run->error, file.span);
        return FALSE;
    }
    g_string_append_printf(run->report.text,
                           may_write ? "  Wrote %s.\n"
                                     : "  Did not write %s: a script that came with a trace writes "
                                       "no files.\n",
                           clew_word_text(file));
    return TRUE;
}

static void report_plot(ClewRun *run, const ClewFigure *figure) {
    const ClewPlot *plot = figure->plot;
    const ClewStatement *statement = run->statement;
    GString *out = run->report.text;
    g_string_append_printf(out, "%s: ", plot->title);
    clew_append_count(out, plot->points->len, "point");
    clew_append_count(g_string_append(out, ", "), plot->present->len, "class");
    g_string_append(out, ".\n");
    clew_figure_append_text(figure, out);
    if (plot->points->len == 0)
        g_string_append_printf(out, "  No %s both has a value and lies within any %s.\n",
                               clew_word_text(statement->each), clew_word_text(statement->wrt));
    clew_run_add_json(run, "plot", clew_json_figure(figure));
}

/* As a plot's Y or Z, `child` and `parent` are relations, unless nodes have those names. */
static gboolean is_relation(const ClewRun *run, ClewWord word, const char *relation) {
    return g_ascii_strcasecmp(clew_word_text(word), relation) == 0 &&
           !clew_scope_resolve_node_name(&run->scope, word.text) &&
           !clew_scope_resolve_traced_name(&run->scope, word.text);
}

static gboolean find_children(ClewRun *run, ClewAnchors *anchors) {
    g_autoptr(ClewIdSet) roots = clew_run_find_scope(run);
    if (!roots)
        return FALSE;
    const ClewTree *tree = anchors->tree = run->scope.tree;
    guint64 *bits = clew_bits_new(tree->n_nodes);
    CLEW_FOREACH_NODE (root, roots)
        CLEW_FOREACH_CHILD (child, tree, root)
            clew_bits_set(bits, child);
    anchors->named = anchors->nodes = clew_id_set_new(bits, tree->n_nodes);
    return anchors->nodes->count > 0 ||
           clew_fail_at(run->error, run->statement->scope->span, CLEW_ERROR_SCRIPT,
                        "this has no child to plot");
}

static ClewIdSet *find_parents(const ClewTree *tree, const ClewIdSet *nodes) {
    guint64 *bits = clew_bits_new(tree->n_nodes);
    CLEW_FOREACH_NODE (node, nodes)
        if (node != 0)
            clew_bits_set(bits, tree->parent[node]);
    return clew_id_set_new(bits, tree->n_nodes);
}

gboolean clew_run_show(ClewRun *run) {
    ClewStatement *statement = run->statement;
    g_auto(ClewAnchors) anchors = {0};
    gboolean of_children = is_relation(run, statement->each, "child");
    if (!(of_children ? find_children : clew_run_find_anchors)(run, &anchors) ||
        !clew_bind_attribute(&run->scope, statement, statement->expr, run->error))
        return FALSE;
    g_autoptr(ClewIdSet) parents = is_relation(run, statement->wrt, "parent")
                                       ? find_parents(anchors.tree, anchors.named)
                                       : NULL;
    ClewPlotNodes nodes = {anchors.tree, anchors.nodes, anchors.named,
                           parents,      of_children,   parents != NULL};
    if (!parents)
        nodes.zs = of_children && is_relation(run, statement->wrt, "child")
                       ? anchors.named
                       : clew_run_find_named(run, statement->wrt);
    ClewContext context = clew_run_context(run);
    g_autoptr(GPtrArray) hints = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(ClewPlot) plot =
        nodes.zs ? clew_plot_new(&context, statement, nodes, hints, run->error) : NULL;
    ClewPlotStyle style;
    if (!plot || !choose_style(run, plot, &style))
        return FALSE;
    for (guint i = run->draft->plots->len; i-- > 0;)
        if (show_the_same(g_array_index(run->draft->plots, ClewShownPlot, i).plot, plot))
            g_array_remove_index(run->draft->plots, i);
    clew_state_add_plot(run->draft, plot, style);
    g_autoptr(ClewFigure) figure = clew_figure_new(plot, style);
    report_plot(run, figure);
    clew_run_add_hints(run, hints);
    return !statement->file.text || save(run, figure);
}

gboolean clew_run_update_plots(ClewRun *run, const GArray *attributes, gboolean drops) {
    ClewContext context = clew_run_context(run);
    for (guint i = run->draft->plots->len; i-- > 0;) {
        ClewShownPlot *shown = &g_array_index(run->draft->plots, ClewShownPlot, i);
        const ClewExpr *attribute = shown->plot->statement->expr;
        if (!attribute->is_computed || !clew_ids_contain(attributes, attribute->name.text))
            continue;
        if (drops) {
            g_array_remove_index(run->draft->plots, i);
            continue;
        }
        ClewPlot *fresh =
            clew_plot_new(&context, shown->plot->statement, shown->plot->nodes, NULL, run->error);
        if (!fresh)
            return FALSE;
        clew_plot_unref(shown->plot);
        shown->plot = fresh;
    }
    return TRUE;
}
