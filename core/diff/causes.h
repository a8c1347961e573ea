/* Sorts the departures of data and of structure into causes and consequences. */
#pragma once

#include "diff/onsets.h"
#include "infer/diff.h"

/* Leaves `is_source` only with those that happen after no other source, and after no departure of
 * `diff`. Then drops the onsets that follow from none of those. */
void clew_keep_first_sources(GArray *onsets, const ClewHistory *run, const ClewDiff *diff);

/* Moves the departures that happen after a source to the consequences. */
void clew_demote_departures(ClewDiff *diff, const ClewHistory *run, const GArray *onsets);

/* Takes over `added`, and leaves both lists' own order. */
void clew_merge_departures(GPtrArray *departures, GPtrArray *added, const ClewHistory *run);
