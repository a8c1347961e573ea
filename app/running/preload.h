/* Loads one of Clew's libraries into every process of a run. */
#pragma once

#include <glib.h>

typedef enum { CLEW_PRELOAD_TRACER, CLEW_PRELOAD_REPLAYER } ClewPreload;

/* Its path, if this Clew has it. `mpi` may be NULL, since any of them serves both MPIs. */
char *clew_preload_find(ClewPreload which, const char *mpi, GError **error);

/* Both take over `environment` and return it changed, as g_environ_setenv() does. An MPI that the
 * library does not recognise is taken for `mpi`, unless that is NULL. */
GStrv clew_environment_preload(GStrv environment, const char *library_path, const char *mpi);

/* Makes the path absolute, since ranks may run in another folder. */
GStrv clew_environment_set_path(GStrv environment, const char *name, const char *path);
