/* What is done to a bundle's folder before and after a run. */
#pragma once

#include "formats/bundle/sites.h"
#include "formats/storage/bundle-files.h"
#include "formats/storage/invocation.h"

typedef struct {
    int status;           /* the command's; negative if unknown */
    gint64 time;          /* calendar nanoseconds; 0 if unknown */
    gboolean was_stopped; /* by Clew, at that time */
} ClewRunEnd;

/* Writes the first manifest into an empty folder. */
gboolean clew_bundle_begin(const char *path, const ClewInvocation *invocation, GError **error);

/* Notes in the manifest that the launcher has returned. */
gboolean clew_bundle_end(const char *path, const ClewRunEnd *end, GError **error);

/* Notes in the manifest which threads of this host's ranks are awake. Without that a reader only
 * knows less, so a failure is not reported. */
void clew_bundle_note_threads(const char *path);

/* Whether any rank is known to write its stream still. */
gboolean clew_bundle_is_live(const char *path);

/* Moves into the bundle the streams that lie on this node's own disk and have ended. */
gboolean clew_bundle_gather(const char *path, guint *n_moved, guint *n_left, GError **error);

/* Looks up every place that a rank's files name. */
void clew_bundle_resolve_sites(const ClewBundle *bundle, ClewSites *sites, guint32 rank,
                               const ClewRecords *records);

/* Adds the sources of all its frames. That takes a pass over the streams. */
void clew_bundle_list_sources(const char *path, ClewSourcePaths *sources);

/* Stores the streams' checksums, and their call sites as resolved now, so that those survive a
 * rebuild of the program. It gives back the room that running ranks need, and joins many files. */
gboolean clew_bundle_seal(const char *path, GError **error);

/* Refuses whatever is not clearly a bundle, and a bundle whose run goes on. */
gboolean clew_bundle_remove(const char *path, GError **error);
