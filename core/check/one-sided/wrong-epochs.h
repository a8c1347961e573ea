/* Opens the findings about epochs. */
#pragma once

#include "check/one-sided/ordering.h"

/* Blames the rank of `row`. `other` is the row that it is at odds with, or CLEW_NONE. Returns NULL
 * unless the finding is new, and has to be put into words. */
ClewDraft *clew_open_wrong_epoch(const ClewSurvey *survey, ClewEvent row, ClewEvent other);

/* assertions.c: what the ranks assert or lock against each other. */
void clew_check_assertions(ClewSurvey *survey, ClewOrdering *ordering);
