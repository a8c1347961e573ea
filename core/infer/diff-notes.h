/* What differs between two runs but is no departure, and what was not checked. */
#pragma once

#include "infer/diff.h"
#include "infer/walk.h"

/* The departures must be known. With `is_outgrown`, they are the bad run's own exceptions. */
void clew_diff_add_notes(ClewDiff *diff, const ClewWalk *walk, gboolean is_outgrown);
