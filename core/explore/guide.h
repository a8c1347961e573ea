/* A guide: the plan for a run of an exploration. Each rank follows it as far as it goes, and is
 * free from there on. Free it with clew_plan_free(). */
#pragma once

#include "explore/future.h"

/* All that is not in the future of the option's choice as it was, and the option. */
ClewPlan *clew_guide_to_option(const ClewRun *run, const ClewFuture *future,
                               const ClewOption *option);

/* The whole run again. */
ClewPlan *clew_guide_to_repeat(const ClewRun *run);

/* Forces no choice, but no send is buffered and every collective synchronises. */
ClewPlan *clew_guide_to_synchronise(const ClewRun *run);
