/* Holds a bad run against the model of a good one. */
#pragma once

#include "base/progress.h"
#include "diagnostics/render.h"
#include "infer/diff-options.h"

/* The departures' events are in the bad run. */
typedef struct {
    /* ClewDiagnostic: those that follow from no other. The causally first one is at 0, and there
     * is none if the runs agree. */
    GPtrArray *departures;
    GPtrArray *consequences; /* ClewDiagnostic: the others, earliest first */
    GPtrArray *notes;        /* sentences on what differs but is no departure, or was not checked */
} ClewDiff;

/* Fails if it is cancelled, or if the traces lack what an option needs. `progress` may be NULL.
 * Any thread may call it. */
ClewDiff *clew_diff(const ClewHistory *good, const ClewHistory *bad, ClewDiffOptions options,
                    const ClewProgress *progress, GError **error);
void clew_diff_free(ClewDiff *diff);

/* The report that `clew diff` prints. */
char *clew_diff_text(const ClewDiff *diff);
json_object *clew_diff_json(const ClewDiff *diff, const ClewHistory *bad);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewDiff, clew_diff_free)
