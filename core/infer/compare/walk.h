/* Follows a run through a model, round by round. Where the model leaves a choice, such as whether a
 * loop goes on, the way on which the fewest ranks need edits wins, so that the few ranks that are
 * wrong stand out. */
#pragma once

#include "infer/compare/lapse.h"

/* Events that the pattern of a phase would not take. */
typedef struct {
    guint32 letter;
    ClewShare share;
} ClewOddShare;

typedef struct {
    const ClewModel *model;
    const ClewSpelling *spelling; /* of the run */
    const ClewHistory *history;
    ClewGrid grid;
    GArray *string; /* the phase of each step */
    guint32 *steps; /* by position, or CLEW_NONE where the walk did not get */
    guint32 fork;   /* the first step that is not the modelled run's, or CLEW_NONE */
    GArray *spots;  /* ClewSpot, by step */
    GArray *iterations;
    GArray *lapses;
    GArray *odd_shares;   /* up to where the model's own run comes apart */
    gboolean has_misfits; /* lapses were dropped, which speak against the model and not the run */
} ClewWalk;

/* The spelling may be the model's own, which is then held to its rules. Fails only if it is
 * cancelled. */
ClewWalk *clew_walk(const ClewModel *model, const ClewSpelling *spelling,
                    const ClewProgress *progress, GError **error);
void clew_walk_free(ClewWalk *walk);

/* A lapse of which only the place is known. It has the step of the rank's last event up to there.
 */
ClewLapse clew_walk_lapse_at(const ClewWalk *walk, ClewDiagnosticKind kind, guint32 pid,
                             guint32 position);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewWalk, clew_walk_free)
