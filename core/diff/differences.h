/* Compares the buffers of twins. */
#pragma once

#include "diff/alignment.h"

typedef struct ClewNoise ClewNoise;

enum {
    CLEW_MARK_COMPARED = 1 << 0,
    CLEW_MARK_UNPAIRED = 1 << 1, /* it has no twin, and noise is no reason for that */
    CLEW_MARK_GAVE_DIFFERS = 1 << 2,
    CLEW_MARK_GOT_DIFFERS = 1 << 3,
    CLEW_MARK_DIFFERS = CLEW_MARK_GAVE_DIFFERS | CLEW_MARK_GOT_DIFFERS,
    CLEW_MARK_GAVE_NOISE = 1 << 4, /* it differs, but so do the good runs */
    CLEW_MARK_GOT_NOISE = 1 << 5,
    CLEW_MARK_UNEXPLAINED = 1 << 6, /* what it got differs, though nothing that was given does */
    CLEW_MARK_ROUNDED = 1 << 7,     /* what it gave differs within the tolerance */
};

typedef struct {
    ClewAlignment *alignment;
    const ClewNoise *noise; /* NULL between good runs */
    double tolerance;
    guint8 *marks; /* by event of the run */
    /* By rank: its first event that got other data or has no twin, in each run; or CLEW_NONE. */
    ClewEvent *run_parts;
    ClewEvent *reference_parts;
    guint32 n_compared; /* events */
    guint32 n_different;
} ClewDifferences;

/* A `tolerance` of 0 compares digests alone. Fails only if it is cancelled. */
ClewDifferences *clew_differences_new(const ClewHistory *run, const ClewDataPlaces *reference,
                                      const ClewNoise *noise, double tolerance,
                                      const ClewProgress *progress, GError **error);
void clew_differences_free(ClewDifferences *differences);

/* Whether a rank had done and received the same in both runs when it gave or got a buffer. */
gboolean clew_had_same_input(const ClewDifferences *differences, guint32 pid, ClewEvent event,
                             gboolean is_got);

/* How far the values of a buffer are from its twin's, relative to their size; NaN without values.
 */
double clew_relative_difference(const ClewAlignment *alignment, ClewEvent event, gboolean is_got);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewDifferences, clew_differences_free)
