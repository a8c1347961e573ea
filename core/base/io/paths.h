/* Finds Clew's own files from the program or library that holds this code, so that a build folder
 * works as it is and an install can be moved. */
#pragma once

#include <glib.h>

typedef enum {
    CLEW_FOLDER_PROGRAMS,
    CLEW_FOLDER_HELPERS,
    CLEW_FOLDER_TRACERS,
    CLEW_FOLDER_HEADERS,
    CLEW_FOLDER_PATTERNS,
    CLEW_FOLDER_EXAMPLES,
} ClewFolder;

/* `name` may be NULL for the folder itself. The file need not exist. */
char *clew_own_path(ClewFolder folder, const char *name);

/* "mpich" or "openmpi": the one that Clew was built for first, unless only the other's tracer is
 * installed. */
const char *clew_usual_mpi(void);
