/* Bundles: a folder with a stream for each rank, and a manifest that the streams can do without. */
#pragma once

#include "base/progress.h"
#include "history/history.h"

#define CLEW_GAP_OF_LIVE_RANKS "ranks that still run, read up to now"

gboolean clew_bundle_recognise(const char *path);
ClewHistory *clew_bundle_read(const char *path, const ClewProgress *progress, GError **error);

/* The same, and the history has its `arguments`. */
ClewHistory *clew_bundle_read_arguments(const char *path, const ClewProgress *progress,
                                        GError **error);

/* The ranks that have a stream, ascending. */
GArray *clew_bundle_list_ranks(const char *path);
char *clew_bundle_stream_path(const char *bundle, guint32 rank);
