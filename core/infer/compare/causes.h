/* Tells the lapses that follow from others apart from those that do not. */
#pragma once

#include "infer/compare/walk.h"

/* Sorts the lapses, earliest first, and sets `is_cause`. */
void clew_mark_causes(const ClewWalk *walk);

/* Adds a ClewDiagnostic for each lapse to one of the arrays, earliest first. */
void clew_sort_out_causes(const ClewWalk *walk, GPtrArray *causes, GPtrArray *consequences);
