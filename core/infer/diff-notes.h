/* What differs between two runs but is no departure, and what was not checked. */
#pragma once

#include "infer/compare/walk.h"
#include "infer/diff.h"

/* The departures must be known. */
void clew_diff_add_notes(ClewDiff *diff, const ClewWalk *walk);
