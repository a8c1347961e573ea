/* The times that depend on other ranks. */
#pragma once

#include "history/history.h"

/* The events that one call completed. */
typedef struct {
    guint32 pid;
    guint32 first; /* counted within the process */
    guint32 count;
} ClewBatch;

/* For a reader's finished history, with times in nanoseconds: finds how long each call waited for
 * its partner, and charges the duration of each ClewBatch to the event whose partner came last. */
void clew_history_settle_batches(ClewHistory *history, const GArray *batches);
