/* Sorts the rounds of each family into phases. */
#pragma once

#include "infer/model/model.h"

/* Sets `string`, `phases` and `n_whole`, and drops the rounds that are no guide to the rules.
 * Returns FALSE, and sets none of that, if some family has become uncut and needs new rounds. */
gboolean clew_model_find_phases(ClewModel *model);
void clew_phase_free(ClewPhase *phase);
