/* The chain of work that decided how long the run took. It is followed back from the end, and
 * changes rank wherever a call was kept waiting. */
#pragma once

#include "history/history.h"

/* A stretch of it on one rank, in seconds. */
typedef struct {
    double start;
    double end;
    guint32 rank;
    ClewEvent latecomer; /* what the rank had waited for until the start, or CLEW_NONE */
} ClewLeg;

/* ClewLeg, from the last to the first. A trace without times has none. */
GArray *clew_critical_path(const ClewHistory *history);
