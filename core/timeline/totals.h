/* What lies in a range, as numbers and in words. */
#pragma once

#include "history/time-range.h"

typedef struct {
    guint64 n_events;
    guint64 n_calls;
    guint64 n_messages; /* that are sent in it */
    double bytes;       /* of those and of collectives */
    /* Summed over the ranks, and NAN where the trace does not say. */
    double mpi_seconds;
    double wait_seconds;
} ClewRangeTotals;

/* This visits all of its ranks' calls. */
ClewRangeTotals clew_range_totals(const ClewHistory *history, const ClewTimeRange *range);

/* "12.3 ms on ranks 0 to 7: 240 calls, 96 messages". `totals` may be NULL. */
char *clew_range_extent_text(const ClewTimeRange *range, const ClewRangeTotals *totals);

/* "1.20 MB sent; 40.1 ms in MPI, 31.0 ms waiting". */
char *clew_range_totals_text(const ClewRangeTotals *totals);

char *clew_range_cursor_statement(const ClewHistory *history, const ClewTimeRange *range);
