/* One run of `clew explore`: recorded, guided by a plan, and in a mirror of its own. A mirror's
 * mounts cannot be left again, so each run has a child process of Clew's to itself. */
#pragma once

#include "explore/explore.h"
#include "formats/storage/invocation.h"

/* The child is `clew explore` with this hidden option and the run's folder. */
#define CLEW_GUIDED_RUN_OPTION "guided-run"

typedef struct {
    const char *scratch;
    const ClewInvocation *invocation;
    const char *recorded_folder; /* or NULL */
    const char *input;           /* or NULL */
    double timeout;              /* seconds */
    double duration;             /* of the recorded run */
    gboolean is_local;
    gboolean is_in_place;
    gboolean is_light;
    const ClewProgress *progress;
    guint n_runs;
} ClewGuidedRuns;

gboolean clew_guide_run(ClewGuidedRuns *runs, const ClewPlan *guide, ClewLaunchEnd *end,
                        GError **error);

/* What the child does. Returns its exit status. */
int clew_be_guided_run(const char *folder);
