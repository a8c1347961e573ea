#include "running/preload.h"

#include "base/error.h"
#include "base/io/paths.h"
#include "format/stream-format.h"

char *clew_preload_find(ClewPreload which, const char *mpi, GError **error) {
    g_autofree char *name =
        g_strdup_printf("%slibclew-%s.so", which == CLEW_PRELOAD_REPLAYER ? "replay/" : "",
                        mpi ? mpi : clew_usual_mpi());
    g_autofree char *path = clew_own_path(CLEW_FOLDER_TRACERS, name);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    clew_fail(
        error, CLEW_ERROR_INPUT,
        "this Clew was built without %s, or its package clew-%s is not installed: there is no %s",
        mpi ? mpi : "MPI", mpi ? mpi : "mpich or clew-openmpi", path);
    return NULL;
}

static GStrv prepend_to_variable(GStrv environment, const char *name, const char *value) {
    const char *old = g_environ_getenv(environment, name);
    g_autofree char *joined = g_strjoin(":", value, old && *old ? old : NULL, NULL);
    return g_environ_setenv(environment, name, joined, TRUE);
}

/* LD_PRELOAD splits at spaces, so it gets a bare name and the folder goes on the library path. */
GStrv clew_environment_preload(GStrv environment, const char *library_path, const char *mpi) {
    g_autofree char *folder = g_path_get_dirname(library_path);
    g_autofree char *name = g_path_get_basename(library_path);
    environment = prepend_to_variable(environment, "LD_LIBRARY_PATH", folder);
    if (mpi)
        environment = g_environ_setenv(environment, "CLEW_MPI", mpi, TRUE);
    /* The tracer gives this default too, but a program may have its own defaults. */
    environment = prepend_to_variable(environment, "ASAN_OPTIONS", CLEW_ASAN_OPTION);
    return prepend_to_variable(environment, "LD_PRELOAD", name);
}

GStrv clew_environment_set_path(GStrv environment, const char *name, const char *path) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return g_environ_setenv(environment, name, absolute, TRUE);
}
