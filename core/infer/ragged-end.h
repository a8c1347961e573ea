/* A run that hung or was cut off ends in rounds that are no guide to its rules. */
#pragma once

#include "infer/model.h"

/* Makes the model's string as long as the rounds that come before those. Its letters are not set.
 */
void clew_model_cut_ragged_end(ClewModel *model);
