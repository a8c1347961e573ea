/* Finds the rules that explain a set of links. */
#pragma once

#include "infer/rules/peer-rule.h"

typedef struct {
    const ClewGrid *grid;
    gboolean reads;       /* so that, of two equal rules, the one that looks back comes first */
    gboolean is_pairwise; /* ranks take their peers one at a time, as in a butterfly */
    gboolean is_tolerant; /* a few links may be left as exceptions */
    const GArray *used;   /* ClewPeerRule: of two equal rules, these come last */
} ClewPeerSearch;

/* Takes distinct links. Returns ClewPeerRule, or none if no few rules explain them. */
GArray *clew_fit_peers(const GArray *links, const ClewPeerSearch *search);
