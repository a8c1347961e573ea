/* Finds the fewest changes to the recorded order that make a run fail. */
#pragma once

#include "explore/trials.h"

/* Takes over `failing`. Returns NULL if the recorded order has come to fail too. */
ClewFailure *clew_reduce_failure(ClewTrials *trials, ClewStudy *failing, GError **error);
