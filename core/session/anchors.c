/* Finds the nodes that a statement is about. */
#include "session/offered-trees.h"
#include "session/run.h"
#include "sheet/names.h"
#include "tree/node.h"

gboolean clew_run_evaluate(ClewRun *run, ClewExpr *expr, ClewValue *value) {
    ClewContext context = clew_run_context(run);
    g_autoptr(ClewEval) eval = clew_eval_new(&context);
    ClewValue root = run->scope.tree ? clew_node(run->scope.tree, 0) : clew_nil();
    if (!clew_bind_expr(&run->scope, run->statement, expr, run->error) ||
        !clew_eval_one(eval, expr, root, value, run->error))
        return FALSE;
    clew_run_add_eval_hints(run, eval);
    *value = clew_value_copy(*value, &run->statement->arena);
    return TRUE;
}

/* Here `leaf` names the leaves too, unless it is a name of the user's. */
static ClewQuark resolve(const ClewRun *run, ClewQuark name) {
    ClewQuark resolved = clew_scope_resolve_node_name(&run->scope, name);
    if (resolved)
        return resolved;
    const ClewTree *tree = run->scope.tree;
    if (g_ascii_strcasecmp(clew_quark_text(name), "leaf") == 0 &&
        !(tree && clew_tree_knows(tree, name)))
        return clew_intern("ANY");
    return clew_scope_resolve_traced_name(&run->scope, name);
}

static gboolean refuse_unknown(ClewRun *run, ClewWord word, const char *what) {
    static const char *const origins[][2] = {
        {CLEW_PROFILE_TREE, "this trace has no frames"},
        {CLEW_CALLS_TREE, "it needs a program built by clew-cc with CLEW_CONFIG=gcc-mpi-callpath"},
        {CLEW_ENTRIES_TREE, "it needs a program built by clew-cc with CLEW_CONFIG=gcc-mpi-trace"},
    };
    g_autofree char *hint = clew_scope_suggest(&run->scope, CLEW_NAMES_NODES, word.text);
    const ClewOfferedTree *offer = clew_offered_tree_find(clew_word_text(word));
    const char *lack = offer ? offer->lack : NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(origins); i++)
        lack = g_str_equal(clew_word_text(word), origins[i][0]) ? origins[i][1] : lack;
    if (!*hint && lack)
        return clew_fail_at(run->error, word.span, CLEW_ERROR_SCRIPT, "unknown %s '%s'; %s", what,
                            clew_word_text(word), lack);
    return clew_fail_at(run->error, word.span, CLEW_ERROR_SCRIPT, "unknown %s '%s'%s", what,
                        clew_word_text(word), hint);
}

static const ClewTree *latest_tree_with(const ClewRun *run, ClewQuark name) {
    for (guint i = run->scope.trees->len; name && i-- > 0;)
        if (clew_tree_named(run->scope.trees->pdata[i], name)->count > 0)
            return run->scope.trees->pdata[i];
    return NULL;
}

static ClewIdSet *set_of_nodes(const ClewValue *nodes, guint32 count) {
    guint64 *bits = clew_bits_new(nodes->tree->n_nodes);
    for (guint32 i = 0; i < count; i++)
        clew_bits_set(bits, nodes[i].id);
    return clew_id_set_new(bits, nodes->tree->n_nodes);
}

static ClewIdSet *scope_by_name(ClewRun *run, ClewWord word) {
    run->scope.tree = clew_scope_find_tree(&run->scope, word.text);
    if (run->scope.tree)
        return set_of_nodes((ClewValue[]){clew_node(run->scope.tree, 0)}, 1);
    ClewQuark name = resolve(run, word.text);
    run->scope.tree = latest_tree_with(run, name);
    if (run->scope.tree)
        return clew_id_set_ref(clew_tree_named(run->scope.tree, name));
    if (name)
        clew_fail_at(run->error, word.span, CLEW_ERROR_SCRIPT, "no match has a node named '%s'",
                     clew_word_text(word));
    else
        refuse_unknown(run, word, "match or node");
    return NULL;
}

static gboolean is_bare_name(const ClewExpr *expr) {
    return expr->kind == CLEW_EXPR_UNBOUND && !expr->is_call;
}

static ClewIdSet *scope_by_formula(ClewRun *run, ClewExpr *expr) {
    if (expr->kind == CLEW_EXPR_INDEX && is_bare_name(expr->args[0])) {
        const ClewTree *tree = latest_tree_with(run, resolve(run, expr->args[0]->name.text));
        run->scope.tree = tree ? tree : run->scope.tree;
    }
    ClewValue value;
    if (!clew_run_evaluate(run, expr, &value))
        return NULL;
    value = clew_value_flatten(value, &run->statement->arena);
    const ClewValue *nodes = clew_value_items(&value);
    gboolean fits = value.kind != CLEW_NIL;
    for (guint32 i = 0; i < clew_value_count(value); i++)
        fits = fits && nodes[i].kind == CLEW_NODE && nodes[i].tree == nodes[0].tree;
    if (!fits) {
        clew_fail_at(run->error, expr->span, CLEW_ERROR_SCRIPT,
                     "this has to give nodes of one match, but gives %s",
                     clew_value_describe_kind(value));
        return NULL;
    }
    run->scope.tree = nodes->tree;
    return set_of_nodes(nodes, clew_value_count(value));
}

ClewIdSet *clew_run_find_scope(ClewRun *run) {
    ClewExpr *expr = run->statement->scope;
    gboolean is_name =
        is_bare_name(expr) && (clew_scope_resolve_node_name(&run->scope, expr->name.text) ||
                               g_ascii_strcasecmp(clew_word_text(expr->name), "select") != 0);
    return is_name ? scope_by_name(run, expr->name) : scope_by_formula(run, expr);
}

const ClewIdSet *clew_run_find_named(ClewRun *run, ClewWord word) {
    ClewQuark name = resolve(run, word.text);
    if (name)
        return clew_tree_named(run->scope.tree, name);
    refuse_unknown(run, word, "node name");
    return NULL;
}

static char *list_node_names(const ClewTree *tree, const guint64 *cover) {
    enum { MOST_NAMES = 12 };
    g_autoptr(GArray) names = clew_ids_new();
    for (guint32 node = 0; node < tree->n_nodes && names->len < MOST_NAMES; node++)
        if (clew_bits_get(cover, node))
            clew_quarks_add(names, clew_tree_name(tree, node));
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "",
                               clew_quark_text(clew_ids_get(names, i)));
    return g_string_free(list, FALSE);
}

gboolean clew_run_find_anchors(ClewRun *run, ClewAnchors *anchors) {
    ClewWord each = run->statement->each;
    g_autoptr(ClewIdSet) roots = clew_run_find_scope(run);
    anchors->named = roots ? clew_run_find_named(run, each) : NULL;
    if (!anchors->named)
        return FALSE;
    const ClewTree *tree = anchors->tree = run->scope.tree;
    g_autofree guint64 *cover = clew_tree_cover(tree, roots);
    guint64 *bits = clew_bits_new(tree->n_nodes);
    for (gsize i = 0; i < clew_bits_words(tree->n_nodes); i++)
        bits[i] = cover[i] & anchors->named->bits[i];
    anchors->nodes = clew_id_set_new(bits, tree->n_nodes);
    if (anchors->nodes->count > 0)
        return TRUE;
    g_autofree char *names = list_node_names(tree, cover);
    g_autoptr(GString) scope = g_string_new(NULL);
    clew_span_append(scope, run->statement->scope->span);
    return clew_fail_at(run->error, each.span, CLEW_ERROR_SCRIPT,
                        "no node at or below '%s' is named '%s'; it has %s", scope->str,
                        clew_word_text(each), names);
}

void clew_anchors_clear(ClewAnchors *anchors) {
    g_clear_pointer(&anchors->nodes, clew_id_set_unref);
}
