/* What the writers of remarks share. */
#pragma once

#include "diagnostics/words.h"
#include "overview/remarks.h"

GPtrArray *clew_remarks_new(void);
ClewRemark *clew_remark_add(GPtrArray *remarks, ClewLead lead, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Adds a sentence to its detail. */
void clew_remark_say(ClewRemark *remark, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Each lives as long as the words. The second is "1,488 messages". */
const char *clew_say_quantity(ClewWords *words, double value, ClewUnit unit);
const char *clew_say_count(ClewWords *words, guint64 count, const char *noun);

/* "rank 3", "ranks 0, 1 and 3", "ranks 0 to 7" or "2,048 ranks", from ascending ids. */
const char *clew_say_ranks(ClewWords *words, const GArray *ranks);

void clew_survey_size(ClewSurvey *survey, ClewWords *words, const ClewProfile *profile);
void clew_survey_ending(ClewSurvey *survey, ClewWords *words);
void clew_survey_time(ClewSurvey *survey, ClewWords *words, const ClewProfile *profile);
void clew_survey_frames(ClewSurvey *survey, ClewWords *words);
