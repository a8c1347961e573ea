#include "history/stored-tree.h"

static void free_attribute(gpointer data) {
    ClewStoredAttribute *attribute = data;
    for (ClewTier tier = 0; tier < CLEW_N_TIERS; tier++)
        clew_column_clear(&attribute->columns[tier]);
    g_free(attribute);
}

void clew_stored_tree_free(ClewStoredTree *tree) {
    g_array_unref(tree->nodes);
    g_ptr_array_unref(tree->attributes);
    g_ptr_array_unref(tree->flaws);
    g_free(tree);
}

ClewStoredTree *clew_stored_tree_new(const char *name) {
    ClewStoredTree *tree = g_new0(ClewStoredTree, 1);
    tree->nodes = g_array_new(FALSE, FALSE, sizeof(ClewStoredNode));
    tree->attributes = g_ptr_array_new_with_free_func(free_attribute);
    tree->flaws = clew_diagnostics_new();
    clew_stored_add_node(tree, CLEW_NONE, CLEW_TIER_ROOT, clew_intern(name), CLEW_NONE);
    return tree;
}

ClewStoredTree *clew_history_add_tree(ClewHistory *history, const char *name) {
    ClewStoredTree *tree = clew_stored_tree_new(name);
    if (!history->trees)
        history->trees = g_ptr_array_new_with_free_func((GDestroyNotify)clew_stored_tree_free);
    g_ptr_array_add(history->trees, tree);
    return tree;
}

const ClewStoredTree *clew_history_find_tree(const ClewHistory *history, const char *name) {
    for (guint i = 0; history->trees && i < history->trees->len; i++)
        if (clew_stored_node(history->trees->pdata[i], 0)->name == clew_quark_find(name))
            return history->trees->pdata[i];
    return NULL;
}

guint32 clew_stored_add_node(ClewStoredTree *tree, guint32 parent, ClewTier tier, ClewQuark name,
                             guint32 pid) {
    ClewStoredNode node = {name, tier, parent, pid, tree->n_rows[tier]++};
    if (pid == CLEW_NONE && parent != CLEW_NONE)
        node.pid = clew_stored_node(tree, parent)->pid;
    return g_array_append_val(tree->nodes, node)->len - 1;
}

ClewStoredAttribute *clew_stored_declare(ClewStoredTree *tree, ClewTier tier, const char *name) {
    ClewQuark spelled = clew_intern(name);
    ClewQuark written = clew_name_needs_quotes(name) ? clew_quote_name(spelled) : spelled;
    ClewStoredAttribute *attribute = (ClewStoredAttribute *)clew_stored_find(tree, written);
    if (!attribute) {
        attribute = g_new(ClewStoredAttribute, 1);
        *attribute = (ClewStoredAttribute){written, spelled};
        g_ptr_array_add(tree->attributes, attribute);
    }
    attribute->tiers |= 1U << tier;
    return attribute;
}

void clew_stored_set(const ClewStoredTree *tree, ClewStoredAttribute *attribute, guint32 node,
                     ClewValue value) {
    const ClewStoredNode *stored = clew_stored_node(tree, node);
    if (attribute)
        clew_column_set(&attribute->columns[stored->tier], stored->row, value);
}

const ClewStoredAttribute *clew_stored_find(const ClewStoredTree *tree, ClewQuark name) {
    for (guint i = 0; tree && i < tree->attributes->len; i++)
        if (((const ClewStoredAttribute *)tree->attributes->pdata[i])->name == name)
            return tree->attributes->pdata[i];
    return NULL;
}

ClewValue clew_stored_get(const ClewStoredTree *tree, const ClewStoredAttribute *attribute,
                          guint32 node) {
    if (!attribute)
        return clew_nil();
    const ClewStoredNode *stored = clew_stored_node(tree, node);
    return clew_column_get(&attribute->columns[stored->tier], stored->row);
}

guint32 clew_stored_holder(const ClewStoredTree *tree, const ClewStoredAttribute *attribute,
                           guint32 node) {
    while (node != CLEW_NONE && !clew_stored_is_on(attribute, clew_stored_node(tree, node)->tier))
        node = clew_stored_node(tree, node)->parent;
    return node;
}

ClewQuark clew_quote_name(ClewQuark name) {
    g_autofree char *inner = g_strdelimit(g_strdup(clew_quark_text(name)), "`", '\'');
    g_autofree char *quoted = g_strconcat("`", inner, "`", NULL);
    return clew_intern(quoted);
}

gboolean clew_name_needs_quotes(const char *name) {
    for (const char *c = name; *c; c = g_utf8_next_char(c))
        if (*c != '_' && !g_unichar_isalnum(g_utf8_get_char(c)))
            return TRUE;
    return !*name || g_ascii_isdigit(*name);
}
