#include "view/phrases.h"

#include "plot/wording.h"
#include "tree/node.h"

const ClewReadyMade clew_ready_made[] = {
    {"Count of Events", "events", "count(leaf)", CLEW_FIELD_PID},
    {"Count of Ranks", "ranks", "sizeof(pid(leaf))", CLEW_FIELD_PID},
    {"Bytes", "volume", "sum(bytes(leaf))", CLEW_FIELD_BYTES},
    {"Wait", "waited", "sum(wait(leaf))", CLEW_FIELD_WAIT},
    {"Duration", "elapsed", "duration", CLEW_FIELD_TIME},
    {"Peers", "peers", "set(peer(leaf))", CLEW_FIELD_PEER},
    {"Wildcard Receives", "wildcards", "sum(wildcard(leaf))", CLEW_FIELD_WILDCARD},
    {0},
};

const ClewReadyMade clew_ready_plots[] = {
    {"Bytes", "total_bytes", CLEW_TOTAL_BYTES, CLEW_FIELD_BYTES},
    {"Wait", "total_wait", CLEW_TOTAL_WAIT, CLEW_FIELD_WAIT},
    {"Duration", "duration", NULL, CLEW_FIELD_TIME},
    {"Count of Events", "total_events", "count(leaf)", CLEW_FIELD_PID},
    {0},
};

static const char *name_of(const ClewTree *tree, guint32 node) {
    return clew_quark_text(clew_tree_name(tree, node));
}

char *clew_phrase_foreach(const ClewTree *tree, guint32 node) {
    return g_strdup_printf("with %s foreach %s ", name_of(tree, 0), name_of(tree, node));
}

char *clew_phrase_largest(const ClewTable *table, const ClewTableColumn *column, guint32 node) {
    const ClewTree *tree = table->tree;
    guint32 below = column->stored && column->classes->numeric
                        ? clew_id_set_next(column->holders, node + 1)
                        : CLEW_NONE;
    const char *name = clew_quark_text(column->name);
    if (below >= tree->end[node] || *name == '`')
        return NULL;
    gboolean is_on_ranks = clew_tree_role(tree, below) == CLEW_ROLE_PROC;
    g_autofree char *foreach = clew_phrase_foreach(tree, node);
    return g_strdup_printf("%scompute max_%s = max(%s(%s))", foreach, name, name,
                           is_on_ranks ? name_of(tree, below) : "descendant");
}

const char *clew_phrase_first_look(const ClewHistory *history) {
    const ClewStoredTree *profile = clew_history_find_tree(history, CLEW_PROFILE_TREE);
    if (!clew_stored_find(profile, clew_quark_find("wall_step")) ||
        profile->n_rows[CLEW_TIER_RANK] == 0)
        return "";
    return "with profile foreach iteration compute slowest = max(wall_step(frame))\n"
           "with profile show wall_step(frame) wrt iteration as heatmap\n"
           "with profile show slowest(iteration) wrt iteration\n";
}

/* The X of a statement's `with X`, in words that mean the same nodes whatever is selected now. */
static GString *begin_with(const ClewStatement *statement, const ClewTree *tree, gboolean is_all) {
    GString *text = g_string_new("with ");
    if (is_all)
        g_string_append(text, name_of(tree, 0));
    else if (statement->scope->kind == CLEW_EXPR_CONSTANT &&
             statement->scope->value.kind == CLEW_NODE)
        clew_node_append_address(text, statement->scope->value);
    else
        clew_span_append(text, statement->scope->span);
    return text;
}

char *clew_phrase_foreach_of(const ClewFormula *formula) {
    const ClewStatement *statement = formula->statement;
    gboolean is_all =
        formula->anchors->count == clew_tree_named(formula->tree, statement->each.text)->count;
    GString *text = begin_with(statement, formula->tree, is_all);
    g_string_append_printf(text, " foreach %s ", clew_word_text(statement->each));
    return g_string_free(text, FALSE);
}

/* What lies in a p-chain that repeats is best seen against it, and all else against itself. */
static guint32 choose_axis(const ClewTree *tree, guint32 node) {
    guint32 above = node;
    while (clew_tree_role(tree, above) > CLEW_ROLE_PCHAIN)
        above = tree->parent[above];
    return clew_tree_named(tree, clew_tree_name(tree, above))->count > 1 ? above : node;
}

char *clew_phrase_show(const ClewTree *tree, guint32 node, ClewQuark attribute) {
    return g_strdup_printf("with %s show %s(%s) wrt %s", name_of(tree, 0),
                           clew_quark_text(attribute), name_of(tree, node),
                           name_of(tree, choose_axis(tree, node)));
}

char *clew_phrase_ready_plot(const ClewTable *table, guint32 node, const ClewReadyMade *row) {
    const ClewTree *tree = table->tree;
    const ClewTableColumn *column = clew_table_find(table, clew_intern(row->name));
    g_autofree char *foreach = clew_phrase_foreach(tree, node);
    g_autofree char *show = clew_phrase_show(tree, node, clew_intern(row->name));
    GString *text = g_string_new(NULL);
    if (row->formula && !(column && clew_table_formula(column, node))) {
        g_string_printf(text, "%scompute %s = ", foreach, row->name);
        clew_append_formula(text, row->formula, tree->history);
        g_string_append_c(text, '\n');
    }
    g_string_append_printf(text, "%s as %s", show,
                           choose_axis(tree, node) == node ? "bar" : "heatmap");
    return g_string_free(text, FALSE);
}

char *clew_phrase_plot(const ClewPlot *plot) {
    const ClewPlotNodes *nodes = &plot->nodes;
    GString *text = begin_with(plot->statement, nodes->tree, plot->holder == CLEW_NONE);
    g_string_append_printf(text, " show %s", plot->title);
    return g_string_free(text, FALSE);
}

char *clew_phrase_at(const char *words, const ClewTree *tree, guint32 node) {
    GString *text = g_string_new(words);
    clew_node_append_address(g_string_append_c(text, ' '), clew_node(tree, node));
    return g_string_free(text, FALSE);
}
