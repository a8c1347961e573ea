/* Loads one of Clew's libraries into every process of a run. */
#pragma once

#include <glib.h>

typedef enum { CLEW_PRELOAD_TRACER, CLEW_PRELOAD_REPLAYER } ClewPreload;

/* Its path, if this Clew has it. `mpi` may be NULL: the library then finds the other MPI's itself
 * if the program is linked to that. */
char *clew_preload_find(ClewPreload which, const char *mpi, GError **error);

/* Both take over `environment` and return it changed, as g_environ_setenv() does. */
GStrv clew_environment_preload(GStrv environment, const char *library_path);

/* Makes the path absolute, since ranks may run in another folder. */
GStrv clew_environment_set_path(GStrv environment, const char *name, const char *path);
