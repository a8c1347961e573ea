/* What is done to a bundle's folder before and after a run. */
#pragma once

#include <glib.h>

/* Writes the first manifest into an empty folder. */
gboolean clew_bundle_begin(const char *path, const char *const *command, GError **error);

/* Whether any rank still writes its stream. */
gboolean clew_bundle_is_live(const char *path);

/* Moves into the bundle the streams that lie on this node's own disk and have ended. */
gboolean clew_bundle_gather(const char *path, guint *n_moved, guint *n_left, GError **error);

/* Trims the streams and stores their checksums, and their call sites as resolved now, so that
 * those survive a rebuild of the program. `status` is the command's, or negative if unknown. */
gboolean clew_bundle_seal(const char *path, int status, GError **error);

/* Refuses whatever is not clearly a bundle, and a bundle whose run goes on. */
gboolean clew_bundle_remove(const char *path, GError **error);
