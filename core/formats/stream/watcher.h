/* Shows the calls beneath a bundle's events while it is read. Ranks come one after another. */
#pragma once

#include "formats/stream/operations.h"

/* Any of the functions may be NULL. A stamp's `entered` is the index of the call's enter record,
 * counted from the record after the stream's first. */
struct ClewWatcher {
    /* `outcome` is a ClewOutcome, and `results` is the rest of the leave record. */
    void (*left)(gpointer data, const ClewStream *stream, const ClewOpenCall *call, guint64 outcome,
                 ClewBytes results);
    void (*missed)(gpointer data, const ClewStream *stream, const ClewOpenCall *call,
                   guint64 count);
    /* The operation has become the event at this position of its process. A send has not
     * necessarily ended yet. */
    void (*placed)(gpointer data, const ClewStream *stream, const ClewOperation *operation,
                   guint32 position);
    gpointer data;
};

ClewHistory *clew_bundle_read_watched(const char *path, const ClewWatcher *watcher,
                                      const ClewProgress *progress, GError **error);
