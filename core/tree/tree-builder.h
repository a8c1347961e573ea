/* Grows a tree in depth-first order. Lowering `tree->n_nodes` takes the latest nodes back. */
#pragma once

#include "tree/tree.h"

typedef struct {
    ClewTree *tree; /* without `end` until it is finished */
    guint32 capacity;
    GHashTable *kinds_by_key;
    GHashTable *kinds_by_origin;
    guint32 n_allowed; /* nodes, until its size is looked at again */
} ClewTreeBuilder;

/* Starts with the root. */
void clew_tree_builder_init(ClewTreeBuilder *builder, const ClewHistory *history, ClewQuark name);
void clew_tree_builder_clear(ClewTreeBuilder *builder);

/* The limit on the size of a pattern keeps the kinds within 16 bits. */
guint16 clew_tree_builder_kind(ClewTreeBuilder *builder, ClewQuark name, ClewRole role);
guint16 clew_tree_builder_own_kind(ClewTreeBuilder *builder, ClewNodeKind kind);
void clew_tree_builder_grow(ClewTreeBuilder *builder);

gboolean clew_tree_builder_allow_more(ClewTreeBuilder *builder, GError **error);

/* Fails once the tree has outgrown its limit or the memory. */
static inline gboolean clew_tree_builder_check_size(ClewTreeBuilder *builder, GError **error) {
    return builder->tree->n_nodes < builder->n_allowed ||
           clew_tree_builder_allow_more(builder, error);
}

static inline guint32 clew_tree_builder_add(ClewTreeBuilder *builder, guint16 kind, guint32 parent,
                                            guint32 subject) {
    ClewTree *tree = builder->tree;
    if (G_UNLIKELY(tree->n_nodes == builder->capacity))
        clew_tree_builder_grow(builder);
    tree->kind[tree->n_nodes] = kind;
    tree->parent[tree->n_nodes] = parent;
    tree->subject[tree->n_nodes] = subject;
    return tree->n_nodes++;
}

ClewTree *clew_tree_builder_finish(ClewTreeBuilder *builder);
