#include "tree/tree-builder.h"

#include "base/memory.h"

#include <string.h>

void clew_tree_builder_init(ClewTreeBuilder *builder, const ClewHistory *history, GQuark name) {
    *builder = (ClewTreeBuilder){clew_tree_new(history), 0, g_hash_table_new(NULL, NULL)};
    clew_tree_builder_add(builder, clew_tree_builder_kind(builder, name, CLEW_ROLE_GROUP),
                          CLEW_NONE, CLEW_NONE);
}

void clew_tree_builder_clear(ClewTreeBuilder *builder) {
    g_clear_pointer(&builder->tree, clew_tree_unref);
    g_clear_pointer(&builder->kinds_by_key, g_hash_table_unref);
}

guint16 clew_tree_builder_kind(ClewTreeBuilder *builder, GQuark name, ClewRole role) {
    gpointer key = GSIZE_TO_POINTER((gsize)name * (CLEW_ROLE_LEAF + 1) + role);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(builder->kinds_by_key, key));
    if (!number) {
        ClewNodeKind kind = {name, role};
        number = g_array_append_val(builder->tree->kinds, kind)->len;
        g_hash_table_insert(builder->kinds_by_key, key, GUINT_TO_POINTER(number));
    }
    return (guint16)(number - 1);
}

static void resize(ClewTreeBuilder *builder, guint32 capacity) {
    ClewTree *tree = builder->tree;
    builder->capacity = capacity;
    tree->kind = clew_renew_large(guint16, tree->kind, capacity);
    tree->parent = clew_renew_large(guint32, tree->parent, capacity);
    tree->subject = clew_renew_large(guint32, tree->subject, capacity);
}

void clew_tree_builder_grow(ClewTreeBuilder *builder) {
    resize(builder, builder->capacity + builder->capacity / 2 + 64);
}

ClewTree *clew_tree_builder_finish(ClewTreeBuilder *builder) {
    ClewTree *tree = builder->tree;
    resize(builder, tree->n_nodes);
    tree->end =
        memset(clew_renew_large(guint32, NULL, tree->n_nodes), 0, tree->n_nodes * sizeof(guint32));
    for (guint32 node = tree->n_nodes; node-- > 0;) {
        tree->end[node] = MAX(tree->end[node], node + 1);
        if (node > 0)
            tree->end[tree->parent[node]] = MAX(tree->end[tree->parent[node]], tree->end[node]);
    }
    return g_steal_pointer(&builder->tree);
}
