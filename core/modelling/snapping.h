/* Ranks do not keep step, so a range that is dragged by hand has ragged edges. */
#pragma once

#include "history/time-range.h"

/* The events of a range, ascending, with each edge moved to a cut that no message or collective
 * among its ranks crosses: one at the same logical time on all of them, or else the nearest. An
 * edge with no such cut near it stays. */
GArray *clew_snap_range(const ClewHistory *history, const ClewTimeRange *range);
