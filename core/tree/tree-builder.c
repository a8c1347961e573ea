#include "tree/tree-builder.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/parallel.h"

enum { NODES_PER_LOOK = 1 << 20 };

void clew_tree_builder_init(ClewTreeBuilder *builder, const ClewHistory *history, ClewQuark name) {
    *builder = (ClewTreeBuilder){clew_tree_new(history), 0, g_hash_table_new(NULL, NULL),
                                 g_hash_table_new(NULL, NULL), NODES_PER_LOOK};
    clew_tree_builder_add(builder, clew_tree_builder_kind(builder, name, CLEW_ROLE_GROUP),
                          CLEW_NONE, CLEW_NONE);
}

void clew_tree_builder_clear(ClewTreeBuilder *builder) {
    g_clear_pointer(&builder->tree, clew_tree_unref);
    g_clear_pointer(&builder->kinds_by_key, g_hash_table_unref);
    g_clear_pointer(&builder->kinds_by_origin, g_hash_table_unref);
}

static guint16 find_kind(ClewTree *tree, GHashTable *known, gconstpointer key, ClewNodeKind kind) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(known, key));
    if (!number) {
        number = g_array_append_val(tree->kinds, kind)->len;
        g_hash_table_insert(known, (gpointer)key, GUINT_TO_POINTER(number));
    }
    return (guint16)(number - 1);
}

guint16 clew_tree_builder_kind(ClewTreeBuilder *builder, ClewQuark name, ClewRole role) {
    gpointer key = GSIZE_TO_POINTER((gsize)name * (CLEW_ROLE_LEAF + 1) + role);
    return find_kind(builder->tree, builder->kinds_by_key, key, (ClewNodeKind){name, role});
}

guint16 clew_tree_builder_own_kind(ClewTreeBuilder *builder, ClewNodeKind kind) {
    return find_kind(builder->tree, builder->kinds_by_origin, kind.origin, kind);
}

static void resize(ClewTreeBuilder *builder, guint32 capacity) {
    ClewTree *tree = builder->tree;
    builder->capacity = capacity;
    tree->kind = clew_renew_large(guint16, tree->kind, capacity);
    tree->parent = clew_renew_large(guint32, tree->parent, capacity);
    tree->subject = clew_renew_large(guint32, tree->subject, capacity);
}

/* A tree that has grown large tends to take in the whole history. Room that is never used costs no
 * memory, while growing step by step costs copies. */
void clew_tree_builder_grow(ClewTreeBuilder *builder) {
    enum { LARGE = 1 << 18, MOST_AT_ONCE = 1 << 24 };
    guint32 n_events = builder->tree->history->n_events;
    guint32 likely = builder->capacity < LARGE ? 0 : MIN(n_events + n_events / 4, MOST_AT_ONCE);
    resize(builder, MAX(builder->capacity + builder->capacity / 2 + 64, likely));
}

/* Growing by half, or else finishing, takes up to BYTES_AHEAD for each node of the capacity. */
gboolean clew_tree_builder_allow_more(ClewTreeBuilder *builder, GError **error) {
    enum { BYTES_AHEAD = 6 };
    guint32 n_nodes = builder->tree->n_nodes;
    if (n_nodes > CLEW_MAX_NODES)
        return clew_fail(error, CLEW_ERROR_LIMIT,
                         "the match tree has more than the limit of %d nodes", CLEW_MAX_NODES);
    builder->n_allowed = n_nodes + NODES_PER_LOOK;
    return clew_check_memory((guint64)builder->capacity * BYTES_AHEAD, error,
                             "the match tree is " CLEW_TOO_BIG ": after %u nodes", n_nodes);
}

/* A node ends the subtrees on the path from the node before it up to its own parent. So each end is
 * written once, whichever ranges are worked on side by side. */
static void end_subtrees_before(gpointer data, guint32 from, guint32 to) {
    const ClewTree *tree = data;
    for (guint32 node = MAX(from, 1); node < to; node++)
        for (guint32 open = node - 1; open != tree->parent[node]; open = tree->parent[open])
            tree->end[open] = node;
}

ClewTree *clew_tree_builder_finish(ClewTreeBuilder *builder) {
    ClewTree *tree = builder->tree;
    resize(builder, tree->n_nodes);
    tree->end = clew_renew_large(guint32, NULL, tree->n_nodes);
    clew_for_ranges(tree->n_nodes, end_subtrees_before, tree);
    for (guint32 open = tree->n_nodes - 1; open != CLEW_NONE; open = tree->parent[open])
        tree->end[open] = tree->n_nodes;
    return g_steal_pointer(&builder->tree);
}
