/* A matcher that follows the manual word for word, with no thought for cost. Trees are text:
 * "name(...)" for a node and "label#event " for a leaf. */
#pragma once

#include "shapes.h"

typedef struct {
    gboolean matched;
    gboolean gave_up; /* it took too long */
    Mask taken;
    char verdict[96]; /* of a failure */
} NaiveChain;

/* Appends the nodes of a match to `tree`. `named` is what the enclosing filters let through. */
NaiveChain naive_match_chain(const Model *model, const Shape *chain, int pid, Mask available,
                             Mask named, GString *tree);

Mask naive_filter(const Model *model, const char *types, Mask named);

typedef struct {
    gboolean gave_up;
    ClewMatchStatus status;
    GString *tree;
    const char *looking_for;
    int n_chains;
    Mask offenders[2];
} NaiveMatch;

/* The root is named m. */
NaiveMatch naive_match(const Model *model, const Shape *ptchain);
