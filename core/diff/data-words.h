/* Puts onsets into words, as departures. */
#pragma once

#include "diff/comparison.h"
#include "diff/onsets.h"

/* Adds each to one of the arrays, in order, and its JSON to the comparison's `details`. Ranks that
 * do the same at once share a departure. Fails only if it is cancelled. */
gboolean clew_describe_onsets(ClewComparison *comparison, const ClewDifferences *differences,
                              const GArray *onsets, gboolean shows_data, GPtrArray *sources,
                              GPtrArray *consequences, const ClewProgress *progress,
                              GError **error);

/* "MPI_Isend at halo.c:42": the call that was handed the buffer. */
char *clew_describe_start(const ClewHistory *history, ClewEvent event);
