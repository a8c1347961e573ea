/* The model of a truncated trace knows nothing of what the run went on to do, and its last round
 * may be a fragment. */
#pragma once

#include "infer/walk.h"

/* Keeps those of ranks that hang or crash, which is wrong by any model. */
void clew_drop_lapses_beyond_model(ClewWalk *walk);
