/* Keeps large bundles in the user's cache folder as indexes that open at once. */
#pragma once

#include "base/progress.h"
#include "history/history.h"

/* As clew_bundle_read(). Whatever goes wrong with the cache, the bundle is read as if there were
 * none. */
ClewHistory *clew_bundle_read_cached(const char *path, const ClewProgress *progress,
                                     GError **error);
