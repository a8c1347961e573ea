/* The ready-made trees that take work to make. Each joins a state when it is first named. */
#pragma once

#include "history/stored-tree.h"
#include "session/state.h"

typedef struct {
    const char *name;
    const char *summary;
    const char *lack; /* why a trace does not have it */
    gboolean (*suits)(const ClewHistory *history);
    ClewStoredTree *(*make)(const ClewHistory *history);
    const char *(*first_plot)(const ClewHistory *history); /* a statement */
} ClewOfferedTree;

/* NULL for any other name. */
const ClewOfferedTree *clew_offered_tree_find(const char *name);

/* The names of those that naming would add: they are not there yet, and have no namesake. */
GPtrArray *clew_state_list_offers(const ClewState *state);

/* Adds the tree that is on offer, if it has this name. */
void clew_state_add_if_named(ClewState *draft, ClewQuark name);
