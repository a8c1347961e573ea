#include "preload.h"

static GStrv prepend_to_variable(GStrv environment, const char *name, const char *value) {
    const char *old = g_environ_getenv(environment, name);
    g_autofree char *joined = g_strjoin(":", value, old && *old ? old : NULL, NULL);
    return g_environ_setenv(environment, name, joined, TRUE);
}

/* LD_PRELOAD splits at spaces, so it gets a bare name and the folder goes on the library path. */
GStrv clew_environment_preload(GStrv environment, const char *library_path) {
    g_autofree char *folder = g_path_get_dirname(library_path);
    g_autofree char *name = g_path_get_basename(library_path);
    environment = prepend_to_variable(environment, "LD_LIBRARY_PATH", folder);
    return prepend_to_variable(environment, "LD_PRELOAD", name);
}

GStrv clew_environment_set_path(GStrv environment, const char *name, const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return g_environ_setenv(environment, name, absolute, TRUE);
}
