/* Says in which iteration a lapse lies. */
#pragma once

#include "infer/compare/walk.h"

/* Sets the departure's `iterations`, `overall` and `phase`. */
void clew_put_iteration(const ClewWalk *walk, const ClewLapse *lapse, ClewDiagnostic *departure);

/* Where all ranks together leave the path of the modelled run, by ways that its model allows. NULL
 * if they do not. */
ClewDiagnostic *clew_describe_other_count(const ClewWalk *walk);
