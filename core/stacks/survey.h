/* One look at where the ranks are, with all that a window shows of it. It is immutable. */
#pragma once

#include "base/progress.h"
#include "stacks/outline.h"

/* One of these is set. */
typedef struct {
    ClewHistory *history; /* whose ranks are asked if they still run */
    char *folder;         /* of JSON files */
    int launcher;
} ClewStackOrigin;

ClewStackOrigin clew_stack_origin_copy(const ClewStackOrigin *origin);
void clew_stack_origin_clear(ClewStackOrigin *origin);

/* What a rank is in. Either may be CLEW_NONE. */
typedef struct {
    ClewCall call;
    ClewEvent row;
} ClewPendingCall;

typedef struct {
    char *summary;                 /* how the run ended, in sentences */
    guint32 dead_rank;             /* the first that died of its own fault or will, or CLEW_NONE */
    gboolean is_live;              /* another look may show something else */
    ClewStackOutline *outlines[2]; /* folded, and with all */
    GArray *pending[2];            /* by their classes: ClewPendingCall in the origin's history */
    ClewSourcePaths *sources;
} ClewStackSurvey;

ClewStackSurvey *clew_stack_survey_take(const ClewStackOrigin *origin, const ClewProgress *progress,
                                        GError **error);
ClewStackSurvey *clew_stack_survey_ref(const ClewStackSurvey *survey);
void clew_stack_survey_unref(ClewStackSurvey *survey);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewStackSurvey, clew_stack_survey_unref)
