/* A tree that the trace itself holds, such as its frames or its calls. Its nodes have no events,
 * and its attributes are stored in place of being computed. */
#pragma once

#include "history/history.h"

#define CLEW_PROFILE_TREE "profile"
#define CLEW_CALLS_TREE "calls"
#define CLEW_ENTRIES_TREE "entries"
/* No history holds this one; a session makes it on demand. */
#define CLEW_MPI_PROFILE_TREE "mpi_profile"

/* The nodes of one tier have the same attributes. */
typedef enum {
    CLEW_TIER_ROOT,
    CLEW_TIER_ITERATION,
    CLEW_TIER_RANK, /* a frame or a proc */
    CLEW_TIER_THREAD,
    CLEW_TIER_PHASE,
    CLEW_TIER_CALLSITE,
    CLEW_TIER_TIMED, /* regions, routines or MPI functions, which have the program's names */
    CLEW_N_TIERS,
} ClewTier;

typedef struct {
    ClewQuark name;
    ClewTier tier;
    guint32 parent; /* CLEW_NONE at the root */
    guint32 pid;    /* CLEW_NONE above the ranks */
    guint32 row;    /* its place among the nodes of its tier */
} ClewStoredNode;

typedef struct {
    ClewQuark name;    /* as a script writes it */
    ClewQuark spelled; /* as the trace has it */
    guint tiers;       /* a bit for each that has the attribute */
    ClewColumn columns[CLEW_N_TIERS];
} ClewStoredAttribute;

typedef struct {
    GArray *nodes;         /* ClewStoredNode, in depth-first order */
    GPtrArray *attributes; /* ClewStoredAttribute */
    GPtrArray *flaws; /* ClewDiagnostic: what is wrong in the file, but could be worked around */
    guint32 n_rows[CLEW_N_TIERS];
} ClewStoredTree;

/* It has only its root. */
ClewStoredTree *clew_stored_tree_new(const char *name);
void clew_stored_tree_free(ClewStoredTree *tree);

/* Gives an unfinished history a new tree. */
ClewStoredTree *clew_history_add_tree(ClewHistory *history, const char *name);
const ClewStoredTree *clew_history_find_tree(const ClewHistory *history, const char *name);

/* Returns the new node. With CLEW_NONE for `pid`, it has its parent's. */
guint32 clew_stored_add_node(ClewStoredTree *tree, guint32 parent, ClewTier tier, ClewQuark name,
                             guint32 pid);

/* Finds or adds an attribute, and gives it to the tier. The tree owns it. */
ClewStoredAttribute *clew_stored_declare(ClewStoredTree *tree, ClewTier tier, const char *name);

static inline const ClewStoredNode *clew_stored_node(const ClewStoredTree *tree, guint32 node) {
    return &g_array_index(tree->nodes, ClewStoredNode, node);
}

static inline gboolean clew_stored_is_on(const ClewStoredAttribute *attribute, ClewTier tier) {
    return (gboolean)(attribute->tiers >> tier & 1);
}

/* Does nothing for a NULL attribute. */
void clew_stored_set(const ClewStoredTree *tree, ClewStoredAttribute *attribute, guint32 node,
                     ClewValue value);

/* By its name in scripts. Returns NULL if it has none, or if `tree` is NULL. */
const ClewStoredAttribute *clew_stored_find(const ClewStoredTree *tree, ClewQuark name);

/* The node's own value; nil for a NULL attribute. */
ClewValue clew_stored_get(const ClewStoredTree *tree, const ClewStoredAttribute *attribute,
                          guint32 node);

/* The node itself or its nearest ancestor that has the attribute, or CLEW_NONE. */
guint32 clew_stored_holder(const ClewStoredTree *tree, const ClewStoredAttribute *attribute,
                           guint32 node);

/* A name from the program in backquotes, as scripts write what is no plain word. */
ClewQuark clew_quote_name(ClewQuark name);
gboolean clew_name_needs_quotes(const char *name);
