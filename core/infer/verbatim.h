/* Compares two runs event by event, for programs too irregular for a model to say much. */
#pragma once

#include "infer/compare.h"

/* The runs have the same ranks. Adds the first ClewLapse of each rank. */
void clew_compare_verbatim(ClewExpecter *expecter, GArray *lapses);
