/* Follows a run through a model, round by round. Where the model leaves a choice, such as whether a
 * loop goes on, the ranks decide by a vote, so that the few that are wrong stand out. */
#pragma once

#include "infer/compare.h"
#include "infer/diff.h"

/* Events that the pattern of a phase would not take. */
typedef struct {
    guint32 letter;
    ClewShare share;
    guint32 count; /* of such shares, of the same length and on the same rank, that it stands for */
} ClewOddShare;

typedef struct {
    const ClewModel *model;
    const ClewHistory *history;
    gboolean is_own;
    ClewGrid grid;
    GArray *lapses;
    GArray *odd_shares;   /* of the model's own run, up to where it comes apart */
    guint32 n_iterations; /* of the model's main loop */
    gboolean
        has_same_path; /* it has the modelled run's phases in their order, or some first ones */
    ClewSpot fork;     /* else where it goes another way */
} ClewWalk;

/* With `options` NULL, the history is the model's own and is held to its rules. Fails only if it is
 * cancelled. */
ClewWalk *clew_walk(const ClewModel *model, const ClewHistory *history,
                    const ClewDiffOptions *options, const ClewProgress *progress, GError **error);
void clew_walk_free(ClewWalk *walk);

/* The outermost loop with the most events, or NULL. */
const ClewForm *clew_model_main_loop(const ClewModel *model);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewWalk, clew_walk_free)
