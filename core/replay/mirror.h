/* A mirror is a folder that stands for /. The originals are copied to their paths in it. All else
 * in the folders above them is a link to the real thing, so that ../input is still found. */
#pragma once

#include "base/progress.h"
#include "replay/originals.h"

typedef struct {
    const ClewOriginals *originals;
    const char *path;
    /* From an original's top folder to a view of it that copies a file once it is written, or to
     * NULL. A large file is a link into its view. */
    GHashTable *views;
} ClewMirror;

/* Whether a view would save copying it. */
gboolean clew_original_is_large(const ClewOriginal *file);

/* The bytes that a mirror takes. The estimate is for views of all large files, or of none. */
guint64 clew_mirror_estimate(const ClewOriginals *originals, gboolean has_views);
guint64 clew_mirror_size(const ClewMirror *mirror);

gboolean clew_mirror_fill(const ClewMirror *mirror, const ClewProgress *progress, GError **error);

/* The text, an argument or a variable's value, with each absolute path to an original turned into
 * the path to its copy. */
char *clew_mirror_redirect(const ClewMirror *mirror, const char *text);
