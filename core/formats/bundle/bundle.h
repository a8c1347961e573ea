/* Bundles: a folder with a stream for each rank, and a manifest that the streams can do without. */
#pragma once

#include "base/progress.h"
#include "formats/storage/bundle-files.h"
#include "history/order/pairing.h"

#define CLEW_GAP_OF_LIVE_RANKS "ranks that still run, read up to now"
#define CLEW_GAP_IN_THE_MIDDLE "calls dropped from the middle of the run, at the size limit"
#define CLEW_GAP_BEFORE_SLICE "calls before this part of the run"
#define CLEW_GAP_AFTER_SLICE "ranks that went on after this part of the run"

/* The key by which a manifest says that its bundle is a slice. */
#define CLEW_SLICE_KEY "slice"

gboolean clew_bundle_recognise(const char *path);
ClewHistory *clew_bundle_read(const char *path, const ClewProgress *progress, GError **error);

/* The same, and the history has its `arguments`. It ends where calls were dropped. */
ClewHistory *clew_bundle_read_arguments(const char *path, const ClewProgress *progress,
                                        GError **error);

/* One end of a message, or `count` dropped ones, as the other end's reader has to know of it. */
typedef struct {
    ClewChannel channel;
    ClewEvent row; /* or CLEW_NONE */
    guint8 sends;
    guint16 stride;
    gint64 count;
} ClewTurnTaken;

struct ClewBundleReader;

/* What to make a history of. */
typedef struct {
    const GArray *ranks;
    /* Opens and loads the records of one of those, on any thread. `records` is clear but for its
     * `plain`. Left without a `file`, they are of a stream on another node's disk. */
    gboolean (*load)(gpointer data, guint index, ClewRecords *records, GError **error);
    gpointer data;
    gboolean with_arguments;
    gboolean keeps_turns; /* the history has its `dropped`, even if nothing was */

    /* Where other processes read the ranks outside this range. `meet` exchanges the outbox of
     * ClewTurnTaken for theirs. Each rank's times then stay those of its own clock. */
    guint32 first_rank;
    guint32 end_rank;
    GArray *outbox;
    gboolean (*meet)(gpointer context, const struct ClewBundleReader *reader, GError **error);
    gpointer context;
} ClewReading;

ClewHistory *clew_bundle_read_as(const ClewBundle *bundle, const ClewReading *reading,
                                 const ClewProgress *progress, GError **error);
