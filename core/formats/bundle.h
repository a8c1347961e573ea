/* Bundles: a folder with a stream for each rank, and a manifest that the streams can do without. */
#pragma once

#include "base/progress.h"
#include "history/history.h"

gboolean clew_bundle_recognise(const char *path);
ClewHistory *clew_bundle_read(const char *path, const ClewProgress *progress, GError **error);

/* Writes the manifest after a run. It holds the call sites as resolved now, so that they survive a
 * rebuild of the program. */
gboolean clew_bundle_seal(const char *path, const char *const *command, int status, GError **error);

/* The ranks that have a stream, ascending. */
GArray *clew_bundle_list_ranks(const char *path);
