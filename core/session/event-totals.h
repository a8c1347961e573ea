/* How many events a run has, and how many bytes they move. */
#pragma once

#include "base/progress.h"
#include "history/history.h"

typedef struct {
    guint64 events[CLEW_N_TYPES];
    guint64 unpaired[CLEW_N_TYPES];
    guint64 uncertain;
    guint64 bytes_written; /* by sends, and into windows */
    guint64 bytes_fetched; /* from windows */
    guint64 file_bytes_written;
    guint64 file_bytes_read;
} ClewEventTotals;

ClewEventTotals clew_count_events(const ClewHistory *history);

/* For a trace of any size. Returns its last part. */
ClewHistory *clew_count_events_of_trace(const char *path, ClewEventTotals *totals,
                                        const ClewProgress *progress, GError **error);
