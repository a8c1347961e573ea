/* Walking a tree and evaluating formulas at its nodes. */
#include "api/objects.h"
#include "lang/parser.h"
#include "session/offered-trees.h"
#include "tree/node.h"

G_STATIC_ASSERT(LIBCLEW_NO_NODE == CLEW_NONE);

enum { MOST_KEPT_FORMULAS = 256 };

static const ClewMatch *find_match(const ClewState *state, const char *name, GError **error) {
    const ClewMatch *match =
        name ? clew_state_find_match(state, clew_quark_find(name)) : clew_state_latest_match(state);
    if (!match && name)
        clew_fail(error, CLEW_ERROR_SCRIPT, "there is no match named '%s'", name);
    else if (!match)
        clew_fail(error, CLEW_ERROR_SCRIPT, "nothing has been matched yet");
    return match;
}

LibclewTree *libclew_tree_new(LibclewSession *session, const char *name, char **error) {
    g_autoptr(GError) failure = NULL;
    g_autoptr(ClewState) published = clew_session_dup_state(session->session);
    g_autoptr(ClewState) state = clew_state_copy(published);
    clew_state_add_if_named(state, name ? clew_intern(name) : 0);
    const ClewMatch *match = find_match(state, name, &failure);
    clew_hand_over(failure, error);
    if (!match)
        return NULL;
    LibclewTree *tree = g_new0(LibclewTree, 1);
    tree->state = clew_state_ref(state);
    tree->tree = match->tree;
    tree->eval = clew_eval_new(&(ClewContext){state->history, state->sheet});
    tree->formulas = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                           (GDestroyNotify)clew_statement_unref);
    return tree;
}

void libclew_tree_free(LibclewTree *tree) {
    if (!tree)
        return;
    clew_eval_free(tree->eval);
    g_hash_table_unref(tree->formulas);
    clew_state_unref(tree->state);
    g_free(tree);
}

uint32_t libclew_tree_size(const LibclewTree *tree) {
    return tree->tree->n_nodes;
}

static bool has_node(const LibclewTree *tree, LibclewNode node) {
    return node < tree->tree->n_nodes;
}

LibclewNode libclew_node_parent(const LibclewTree *tree, LibclewNode node) {
    return has_node(tree, node) ? tree->tree->parent[node] : LIBCLEW_NO_NODE;
}

LibclewNode libclew_node_first_child(const LibclewTree *tree, LibclewNode node) {
    return has_node(tree, node) && node + 1 < tree->tree->end[node] ? node + 1 : LIBCLEW_NO_NODE;
}

LibclewNode libclew_node_next_sibling(const LibclewTree *tree, LibclewNode node) {
    const guint32 *end = tree->tree->end;
    LibclewNode parent = libclew_node_parent(tree, node);
    return parent != LIBCLEW_NO_NODE && end[node] < end[parent] ? end[node] : LIBCLEW_NO_NODE;
}

const char *libclew_node_name(const LibclewTree *tree, LibclewNode node) {
    return has_node(tree, node) ? clew_quark_text(clew_tree_name(tree->tree, node)) : NULL;
}

char *libclew_node_path(const LibclewTree *tree, LibclewNode node) {
    if (!has_node(tree, node))
        return NULL;
    GString *path = g_string_new(NULL);
    clew_node_append_path(path, tree->tree, node);
    return g_string_free(path, FALSE);
}

static ClewStatement *compile(const LibclewTree *tree, const char *formula, GError **error) {
    const ClewState *state = tree->state;
    g_autoptr(ClewSource) source = clew_source_from_text("formula", formula, error);
    g_autoptr(ClewStatement) statement =
        source ? clew_parse_lone_formula(source, state->definitions, error) : NULL;
    g_autoptr(GPtrArray) trees = clew_state_list_trees(state);
    ClewScope scope = {.history = state->history,
                       .definitions = state->definitions,
                       .sheet = state->sheet,
                       .trees = trees,
                       .tree = tree->tree};
    if (!statement || !clew_bind_expr(&scope, statement, statement->expr, error))
        return NULL;
    return g_steal_pointer(&statement);
}

/* The evaluator remembers things about the formulas that it has seen, so it goes with them. */
static void forget_formulas(LibclewTree *tree) {
    clew_eval_free(tree->eval);
    g_hash_table_remove_all(tree->formulas);
    tree->eval = clew_eval_new(&(ClewContext){tree->state->history, tree->state->sheet});
}

static const ClewStatement *find_formula(LibclewTree *tree, const char *formula, GError **error) {
    ClewStatement *statement = g_hash_table_lookup(tree->formulas, formula);
    if (statement)
        return statement;
    if (g_hash_table_size(tree->formulas) == MOST_KEPT_FORMULAS)
        forget_formulas(tree);
    statement = compile(tree, formula, error);
    if (statement)
        g_hash_table_insert(tree->formulas, g_strdup(formula), statement);
    return statement;
}

const LibclewValue *libclew_evaluate(LibclewTree *tree, LibclewNode node, const char *formula,
                                     char **error) {
    g_autoptr(GError) failure = NULL;
    const ClewStatement *statement = NULL;
    if (has_node(tree, node))
        statement = find_formula(tree, formula, &failure);
    else
        clew_fail(&failure, CLEW_ERROR_INPUT, "there is no node %u in a tree of %u", node,
                  tree->tree->n_nodes);
    if (statement)
        clew_eval_one(tree->eval, statement->expr, clew_node(tree->tree, node), &tree->value,
                      &failure);
    return clew_hand_over(failure, error) ? clew_value_publish(&tree->value) : NULL;
}
