/* The environment that loads one of Clew's libraries into every process of a run. */
#pragma once

#include <glib.h>

/* Both take over `environment` and return it changed, as g_environ_setenv() does. */
GStrv clew_environment_preload(GStrv environment, const char *library_path);

/* Makes the path absolute, since ranks may run in another folder. */
GStrv clew_environment_set_path(GStrv environment, const char *name, const char *path);
