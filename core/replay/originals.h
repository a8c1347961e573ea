/* The files that a replay must leave as they are: all under some folders, and all that their links
 * lead to. Every path here is absolute and goes through no link. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

typedef struct {
    char *path;
    struct stat status;
    /* So much of the path is the topmost folder that holds it on its own file system, short of
     * going above the root or a lone file's folder. */
    gsize top_length;
    char *target; /* where a link leads in the end, which need not exist; else NULL */
} ClewOriginal;

typedef struct {
    GPtrArray *roots; /* paths, none within another */
    GArray *files;    /* ClewOriginal; folders and links too */
} ClewOriginals;

/* `folder` is where the run starts, and `recorded`, which may be NULL, where the recorded one did.
 * Bundles and Clew's scratch folders are left out. */
ClewOriginals *clew_originals_survey(const char *folder, const char *recorded);
void clew_originals_free(ClewOriginals *originals);

/* The root that is or holds the path, or NULL. */
const char *clew_originals_root_of(const ClewOriginals *originals, const char *path);

/* Follows every link in an absolute path, of which the last part need not exist. NULL if it leads
 * nowhere. */
char *clew_resolve_path(const char *path);
gboolean clew_path_is_within(const char *path, const char *folder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewOriginals, clew_originals_free)
