/* Reads a run that is too large for memory, or for one process, as a series of parts. Each is a
 * history of one stretch of time, with the calls before it abridged. */
#pragma once

#include "base/exchange.h"
#include "base/progress.h"
#include "history/history.h"

typedef struct {
    /* Gets each part but the last, in order and on any thread. With an exchange it gets only this
     * process's ranks, and may be NULL. */
    void (*visit)(gpointer data, const ClewHistory *part);
    gpointer data;
    ClewExchange *exchange; /* NULL unless processes share the work; then also: */
    gboolean sifts; /* the last history has what may be wrong with all; else parts have arrivals */
} ClewPartsWish;

/* Returns the last part. That is the whole of any trace that fits in memory, and only the latest
 * calls of a larger one that still grows. Processes but the first get NULL without an error. */
ClewHistory *clew_trace_read_in_parts(const char *path, const ClewPartsWish *wish,
                                      const ClewProgress *progress, GError **error);

/* The same for one who needs only how the ranks have ended, or where they are. */
ClewHistory *clew_trace_read_end(const char *path, ClewExchange *exchange,
                                 const ClewProgress *progress, GError **error);
