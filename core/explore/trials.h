/* The runs that an exploration has made, and how each of them is judged. */
#pragma once

#include "explore/changes.h"
#include "explore/explore.h"
#include "explore/order.h"

typedef struct {
    ClewVerdict verdict;
    char *bundle; /* NULL once it is dropped */
    ClewLaunchEnd end;
    GPtrArray *errors; /* that the recording does not have */
    GArray *order;
    GArray *changes; /* those that were made on the way from the recording */
    gboolean synchronises;
    gboolean is_new; /* no earlier run had its order */
} ClewTrial;

/* A trial's run in memory. */
typedef struct {
    ClewTrial *trial;
    ClewRun *run;
    ClewFuture *future;
    GArray *options;
} ClewStudy;

typedef struct {
    const ClewExploreWish *wish;
    GPtrArray *all; /* the recording is the first */
    ClewStudy *recording;
    ClewTrial *control; /* or NULL */
} ClewTrials;

/* Takes over `recording`. Fails if that run has hung or crashed. */
ClewTrials *clew_trials_new(ClewRun *recording, const ClewExploreWish *wish, GError **error);
void clew_trials_free(ClewTrials *trials);

/* The trial that has all these decisions, or NULL. */
ClewTrial *clew_trials_find(const ClewTrials *trials, const GArray *decisions);

/* Each of these makes a run. For the first, the study's future has to be that of the option. */
ClewStudy *clew_trials_try(ClewTrials *trials, const ClewStudy *from, const ClewOption *option,
                           GError **error);
ClewStudy *clew_trials_repeat(ClewTrials *trials, const ClewStudy *from, GError **error);
ClewStudy *clew_trials_synchronise(ClewTrials *trials, GError **error);

/* The recorded order, run again when it is first asked for. */
ClewTrial *clew_trials_control(ClewTrials *trials, GError **error);

ClewStudy *clew_study_new(ClewTrial *trial, const ClewProgress *progress, GError **error);
void clew_study_free(ClewStudy *study);

void clew_trial_drop_bundle(ClewTrial *trial);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewTrials, clew_trials_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewStudy, clew_study_free)
