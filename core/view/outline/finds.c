#include "view/outline/finds.h"

#include "tree/label.h"

static gboolean is_found(const ClewTree *tree, const ClewSearch *search, guint32 node,
                         GArray *ranks) {
    static const char *const wordy[] = {"call", "routine", "site", "location"};
    g_autofree char *label = clew_node_label(tree, node);
    g_autoptr(GString) words =
        g_string_new(clew_tree_role(tree, node) == CLEW_ROLE_PROC ? "" : label);
    for (gsize i = 0; i < G_N_ELEMENTS(wordy); i++) {
        ClewValue value = clew_stored_get(
            tree->stored, clew_stored_find(tree->stored, clew_quark_find(wordy[i])), node);
        if (value.kind == CLEW_STRING)
            clew_scalar_append(g_string_append_c(words, ' '), value);
    }
    g_array_set_size(ranks, 0);
    if (clew_tree_pid(tree, node) != CLEW_NONE)
        clew_ids_add(ranks, clew_tree_pid(tree, node));
    return clew_search_finds(search, words->str, ranks->len ? ranks : NULL);
}

ClewIdSet *clew_table_search(const ClewTable *table, const ClewSearch *search) {
    const ClewTree *tree = table->tree;
    guint64 *found = clew_bits_new(tree->n_nodes);
    g_autoptr(GArray) ranks = clew_ids_new();
    for (guint32 node = 1; node < tree->n_nodes; node++)
        if (tree->stored ? is_found(tree, search, node, ranks)
                         : clew_tree_is_leaf(tree, node) &&
                               clew_id_set_has(search->rows, tree->subject[node]))
            clew_bits_set(found, node);
    return clew_id_set_new(found, tree->n_nodes);
}
