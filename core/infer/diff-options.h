/* What else counts as a departure when two runs are compared. */
#pragma once

#include <glib.h>

/* Zeroes are the defaults. */
typedef struct {
    gboolean timing;         /* a rank that is much slower in a phase departs */
    gboolean wildcard_order; /* so does a wildcard receive that gets another rank's message */
    gboolean loop_counts;    /* and all ranks together going round a loop more or less often */
} ClewDiffOptions;
