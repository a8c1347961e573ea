/* Which files make up a trace. Whatever else lies in its folder is none of a pack's business. */
#pragma once

#include <glib.h>

/* What an OTF2 archive is called inside a pack. */
#define CLEW_PACKED_ARCHIVE "traces"

/* The measurement that core/topology looks for in a bundle. */
#define CLEW_PACKED_TOPOLOGY "topology.json"

typedef struct {
    char *name; /* inside a pack */
    char *path; /* of a regular file; NULL where a rank's files are joined */
    guint64 size;
    guint32 rank; /* of a stream or of its threads' stacks, or CLEW_NONE */
    gboolean is_stream;
} ClewOwnFile;

/* An array of ClewOwnFile. A link in place of one is refused, unless it is one that `--scratch`
 * made and its stream is here. */
GArray *clew_list_own_files(const char *trace, GError **error);

/* Whether a file of an archive's folder has the name of one that OTF2 puts there. */
gboolean clew_is_location_file(const char *name);
