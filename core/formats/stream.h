/* Turns the calls in one rank's stream into events. */
#pragma once

#include "formats/sites.h"
#include "history/pairing.h"

/* What the streams of one bundle share. */
typedef struct {
    ClewBuilder *builder;
    ClewPairing *pairing;
    ClewSites *sites;
    GHashTable *comm_numbers; /* from a communicator's identity, as GBytes, to its number + 1 */
    GArray *batches;          /* runs of rows that one call completed: the first, and how many */
    gboolean has_origin;
    gint64 origin; /* of time, in nanoseconds */
} ClewBundleReader;

gboolean clew_stream_read(ClewBundleReader *bundle, const char *path, guint32 rank, GError **error);

/* Once all is paired: finds how long each call waited for its partner, and charges the duration
 * of a call that completed several events to the one whose partner came last. */
void clew_bundle_settle_times(ClewBundleReader *bundle);
