/* Whether buffers have a byte in common. Hold the lock. */
#pragma once

#include "buffers/layout.h"

/* For each of the two, how many bytes of its data come before the first that is shared. */
typedef struct {
    bool is_shared; /* false too where there are too many pieces, or no time, to tell */
    int64_t before[2];
} ClewSharing;

/* With NULL for `other`, whether the datatype names a byte of `one` twice. */
ClewSharing clew_find_sharing(const ClewBuffer *one, const ClewBuffer *other);
