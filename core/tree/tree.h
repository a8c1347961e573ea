/* A tree of abstract events, as columns in depth-first order: node 0 is the root, and the subtree
 * of node n is n..end[n]-1. It is immutable, and its indexes are built on first use. */
#pragma once

#include "base/containers/id-set.h"
#include "history/stored-tree.h"

typedef enum {
    CLEW_ROLE_GROUP, /* the root, a pt-chain or a bracket */
    CLEW_ROLE_PCHAIN,
    CLEW_ROLE_PROC,
    CLEW_ROLE_CHAIN, /* a named chain or a label */
    CLEW_ROLE_LEAF,
} ClewRole;

typedef struct {
    ClewQuark name; /* 0 for a leaf without a label */
    ClewRole role;
    /* The event, bracket or FIND that made it, else NULL. It lives as long as the match. */
    const struct ClewPattern *origin;
} ClewNodeKind;

typedef struct ClewTreeIndexes ClewTreeIndexes;

struct ClewTree {
    ClewHistory *history;
    guint32 n_nodes;
    guint16 *kind;   /* an index into `kinds` */
    guint32 *parent; /* CLEW_NONE at the root */
    guint32 *end;
    guint32 *subject; /* the event of a leaf, the process of a proc */
    GArray
        *kinds; /* ClewNodeKind, of the whole pattern, matched or not; several may share a name */
    ClewTreeIndexes *indexes;
    /* Of a ready-made tree, else NULL. Its nodes have the same ids there. */
    const ClewStoredTree *stored;
    ClewStoredTree *own_stored; /* the same, if the history does not hold it */
    guint32 *stored_indexes;    /* it may have too many names to keep a set for each */
};

/* A tree with no nodes, for tree/tree-builder.h to fill. */
ClewTree *clew_tree_new(const ClewHistory *history);
ClewTree *clew_tree_ref(const ClewTree *tree);
void clew_tree_unref(ClewTree *tree);

static inline const ClewNodeKind *clew_tree_kind(const ClewTree *tree, guint32 node) {
    return &g_array_index(tree->kinds, ClewNodeKind, tree->kind[node]);
}

static inline ClewRole clew_tree_role(const ClewTree *tree, guint32 node) {
    return clew_tree_kind(tree, node)->role;
}

static inline gboolean clew_tree_is_leaf(const ClewTree *tree, guint32 node) {
    return clew_tree_role(tree, node) == CLEW_ROLE_LEAF;
}

#define CLEW_FOREACH_CHILD(child, tree, node)                                                      \
    for (guint32 child = (node) + 1; (child) < (tree)->end[node]; (child) = (tree)->end[child])

/* A leaf's name is its label, else its type. */
ClewQuark clew_tree_name(const ClewTree *tree, guint32 node);

/* The k of name[k]. */
guint32 clew_tree_index(const ClewTree *tree, guint32 node);

/* Whether the pattern has the name, even if no node was made for it. */
gboolean clew_tree_knows(const ClewTree *tree, ClewQuark name);

/* The nodes that answer to a name, which may be an event class. The tree owns the set. */
const ClewIdSet *clew_tree_named(const ClewTree *tree, ClewQuark name);
const ClewIdSet *clew_tree_leaves(const ClewTree *tree);

/* The leaf that holds an event, or CLEW_NONE. */
guint32 clew_tree_leaf_of(const ClewTree *tree, ClewEvent event);

/* The same for all events, with 0 for none. The tree owns the array. */
const guint32 *clew_tree_leaves_by_event(const ClewTree *tree);

/* Its class among its siblings, numbered in order of appearance. */
guint32 clew_tree_shape(const ClewTree *tree, guint32 node);

/* These return CLEW_NONE where there is none. */
guint32 clew_tree_pid(const ClewTree *tree, guint32 node);
guint32 clew_tree_left(const ClewTree *tree, guint32 node);
guint32 clew_tree_right(const ClewTree *tree, guint32 node);

/* The child of `ancestor` whose subtree holds `node`. */
guint32 clew_tree_branch(const ClewTree *tree, guint32 ancestor, guint32 node);

guint32 clew_tree_count_leaves(const ClewTree *tree, guint32 node);

/* Appends the events of the leaves at or below a node. */
void clew_tree_add_events(const ClewTree *tree, guint32 node, GArray *events);

/* Marks the nodes at or below any of `roots`. */
guint64 *clew_tree_cover(const ClewTree *tree, const ClewIdSet *roots);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewTree, clew_tree_unref)
