/* Reads what the ranks of a replay say of themselves, and puts it in words. */
#pragma once

#include "replay/plan.h"
#include "replay/stacks.h"

typedef struct {
    ClewRankReport report; /* its texts are clean */
    GArray *stack;         /* ClewLiveFrame; NULL until it has stopped or met a fault */
} ClewLiveRank;

typedef struct {
    const ClewPlan *plan;
    const char *folder;
    ClewModules *modules;
    ClewLiveRank *ranks;
} ClewReports;

ClewReports *clew_reports_new(const ClewPlan *plan, const char *folder);
void clew_reports_free(ClewReports *reports);

/* Reads again those that may have changed. Returns whether any has. */
gboolean clew_reports_update(ClewReports *reports);

GArray *clew_reports_list(const ClewReports *reports, ClewReplayState state);

/* The ranks that have not got as far as their traces go. */
GArray *clew_reports_list_behind(const ClewReports *reports);

/* "file:line" of the program's own frame, or NULL. */
char *clew_live_rank_site(const ClewLiveRank *rank);

/* The call that it stands in, or "exit", or the name of a signal. */
char *clew_live_rank_occasion(const ClewLiveRank *rank);

/* A line for the rank and the call's number, then what was recorded and what came, as detail. */
void clew_reports_append_departure(const ClewReports *reports, guint32 rank, GString *out);

/* A line of detail for each call that some of the ranks are in or on their way to. */
void clew_reports_append_whereabouts(const ClewReports *reports, const GArray *ranks, GString *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewReports, clew_reports_free)
