/* What a path that the user has picked stands for, found from little more than its beginning. */
#pragma once

#include <glib.h>

typedef enum {
    CLEW_OPENS_TRACE, /* or nothing that Clew knows, which reading it will explain */
    CLEW_OPENS_SCRIPT,
    CLEW_OPENS_MAP,
} ClewOpening;

ClewOpening clew_opening_of(const char *path);

/* The bundle or OTF2 archive that a file is a part of, or else the path itself. */
char *clew_opening_find_trace(const char *path);

/* Whether a folder is beyond doubt a bundle: other projects have a manifest.json too. */
gboolean clew_opening_is_bundle(const char *folder);
