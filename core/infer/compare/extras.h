/* The comparisons that are made only on request. They add to the walk's lapses. */
#pragma once

#include "infer/compare/walk.h"

/* A rank that takes far longer for a round than any did for that phase in the modelled run. */
void clew_compare_timing(ClewWalk *walk);

/* Each rank's first wildcard that gets another message. The runs have the same ranks. */
void clew_compare_wildcards(ClewWalk *walk);
