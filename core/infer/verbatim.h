/* Compares two runs event by event, for programs too irregular for a model to say much. */
#pragma once

#include "infer/compare.h"

/* The runs have the same ranks. Adds the first ClewLapse of each rank. */
void clew_compare_verbatim(ClewExpecter *expecter, GArray *lapses);

/* Whether timing let a nonblocking collective complete ahead of another request. A model cannot
 * allow for that, since each collective is a phase of its own. */
gboolean clew_has_floating_collective(const ClewHistory *history);
