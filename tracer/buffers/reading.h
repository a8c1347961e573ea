/* Reads a buffer without harm to the program. */
#pragma once

#include "buffers/summary.h"

/* With the lock held, which it lets go of for a large buffer if `may_unlock`. Returns false if the
 * data cannot be read. It adds the ticks that a large buffer takes to `*overhead`. */
bool clew_read_buffer(ClewReading *reading, bool may_unlock, uint64_t *overhead);
