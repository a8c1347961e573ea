/* Accesses to the same bytes that nothing orders. */
#pragma once

#include "check/one-sided/ordering.h"

void clew_check_access_races(ClewSurvey *survey, ClewOrdering *ordering);

/* Why two accesses conflict. */
typedef enum {
    CLEW_CONFLICT_NONE,
    CLEW_CONFLICT_PLAIN,
    CLEW_CONFLICT_TYPES, /* the rest are between accumulates */
    CLEW_CONFLICT_ALIGNMENT,
    CLEW_CONFLICT_REDUCTIONS,
} ClewConflict;

/* race-words.c. `a` began first. */
ClewDraft *clew_report_race(const ClewSurvey *survey, const ClewAccess *a, const ClewAccess *b,
                            ClewConflict conflict);
