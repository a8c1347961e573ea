/* Follows a run through a model, round by round. Where the model leaves a choice, such as whether a
 * loop goes on, the ranks decide by a vote, so that the few that are wrong stand out. */
#pragma once

#include "infer/compare.h"
#include "infer/diff-options.h"

/* Events that the pattern of a phase would not take. */
typedef struct {
    guint32 letter;
    ClewShare share;
    guint32 count; /* of such shares, of the same length and on the same rank, that it stands for */
} ClewOddShare;

static inline gboolean clew_odd_shares_are_alike(const ClewOddShare *a, const ClewOddShare *b) {
    return a->letter == b->letter && a->share.pid == b->share.pid &&
           clew_share_length(&a->share) == clew_share_length(&b->share);
}

typedef struct {
    const ClewModel *model;
    const ClewHistory *history;
    gboolean is_own;
    ClewGrid grid;
    GArray *lapses;
    GArray *odd_shares;     /* of the model's own run, up to where it comes apart */
    guint32 n_iterations;   /* of the model's main loop */
    gboolean has_same_path; /* it has the modelled run's phases in order, or some first ones */
    ClewSpot fork;          /* else where it goes another way */
    gboolean is_verbatim;   /* the runs were compared event by event instead */
    ClewLapse *sought;      /* by rank, or NULL */
} ClewWalk;

/* With `options` NULL, the history is the model's own and is held to its rules. Fails only if it is
 * cancelled. */
ClewWalk *clew_walk(const ClewModel *model, const ClewHistory *history,
                    const ClewDiffOptions *options, const ClewProgress *progress, GError **error);

/* Walks the model's own run. `sought` has a position for each rank, and gets its spot and a step
 * above 0 if that lies in a round. */
ClewWalk *clew_walk_seeking(const ClewModel *model, ClewLapse *sought, const ClewProgress *progress,
                            GError **error);
void clew_walk_free(ClewWalk *walk);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewWalk, clew_walk_free)
