/* What a node's menu does to the pattern that made the node. Each gives a new script. */
#pragma once

#include "view/snapshot.h"

typedef enum {
    CLEW_REFINE_NAME,
    CLEW_REFINE_SPLIT,  /* a p-chain in two, before the part `number` of its chain */
    CLEW_REFINE_ROUNDS, /* a p-chain that is one loop, into a p-chain for each round */
    CLEW_REFINE_REPEAT,
    CLEW_REFINE_ORDER, /* `number` is a ClewBracket */
    CLEW_REFINE_IGNORE,
} ClewRefinementKind;

typedef struct {
    ClewRefinementKind kind;
    guint number;
    char *text; /* the new name; in an offer, its label */
} ClewRefinement;

typedef struct {
    const ClewSnapshot *snapshot;
    const ClewMatch *match;
    guint32 node;
    ClewEvent event; /* one that the tree lacks, in place of the node; else CLEW_NONE */
} ClewRefined;

/* ClewRefinement, by kind: those that make sense here. */
GArray *clew_list_refinements(const ClewRefined *refined);

char *clew_refine(const ClewRefined *refined, const ClewRefinement *refinement, GError **error);
