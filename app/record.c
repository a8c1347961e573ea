/* clew record */
#include "base/error.h"
#include "base/paths.h"
#include "command.h"
#include "formats/bundle.h"
#include "launch.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

#define TRACER "libclew-mpich.so"

static GStrv prepend_to_variable(GStrv environment, const char *name, const char *value) {
    const char *old = g_environ_getenv(environment, name);
    g_autofree char *joined = g_strjoin(":", value, old && *old ? old : NULL, NULL);
    return g_environ_setenv(environment, name, joined, TRUE);
}

/* LD_PRELOAD splits at spaces, so it gets a bare name and the folder goes on the library path. */
static GStrv traced_environment(const char *bundle, gboolean yields) {
    g_autofree char *tracers = clew_own_path(CLEW_FOLDER_TRACERS, NULL);
    g_autofree char *output = g_canonicalize_filename(bundle, NULL);
    GStrv environment = g_environ_setenv(g_get_environ(), "CLEW_OUTPUT", output, TRUE);
    if (yields)
        environment = g_environ_setenv(environment, "CLEW_YIELD", "1", TRUE);
    environment = prepend_to_variable(environment, "LD_LIBRARY_PATH", tracers);
    return prepend_to_variable(environment, "LD_PRELOAD", TRACER);
}

/* Without a name, takes the first free one of run.clew, run-2.clew and so on. */
static char *make_bundle(const char *name, GError **error) {
    char *path = g_strdup(name ? name : "run.clew");
    for (int number = 2; g_mkdir(path, 0777) != 0; number++) {
        int failure = errno;
        g_autofree char *tried = path;
        if (name || failure != EEXIST) {
            clew_fail(error, CLEW_ERROR_INPUT, "cannot make %s: %s", tried,
                      failure == EEXIST ? "it exists, and is left as it is" : g_strerror(failure));
            return NULL;
        }
        path = g_strdup_printf("run-%d.clew", number);
    }
    return path;
}

static int conclude(const char *bundle, char **command, int status) {
    g_autoptr(GArray) ranks = clew_bundle_list_ranks(bundle);
    g_autoptr(GError) error = NULL;
    if (ranks->len == 0) {
        g_rmdir(bundle);
        fputs("clew: nothing was recorded: no process got through MPI_Init with MPICH as a shared "
              "library\n",
              stderr);
    } else if (clew_bundle_seal(bundle, (const char *const *)command, status, &error)) {
        fprintf(stderr, "clew: recorded %u rank%s in %s\n", ranks->len, ranks->len == 1 ? "" : "s",
                bundle);
    } else {
        clew_print_error(error);
    }
    return status;
}

static int record(const char *name, double timeout, gboolean yields, char **command) {
    g_autoptr(GError) error = NULL;
    g_autofree char *tracer = clew_own_path(CLEW_FOLDER_TRACERS, TRACER);
    if (!g_file_test(tracer, G_FILE_TEST_EXISTS)) {
        clew_fail(&error, CLEW_ERROR_INPUT, "this Clew was built without its tracer, %s", tracer);
        return clew_print_error(error);
    }
    g_autofree char *bundle = make_bundle(name, &error);
    if (!bundle)
        return clew_print_error(error);
    g_auto(GStrv) environment = traced_environment(bundle, yields);
    int status;
    if (!clew_launch(command, environment, timeout, &status, &error)) {
        g_rmdir(bundle);
        return clew_print_error(error);
    }
    return conclude(bundle, command, status);
}

static int run(int argc, char **argv) {
    g_autofree char *output = NULL;
    double timeout = 0;
    gboolean yields = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The bundle to make (run.clew)",
         "NAME.clew"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &timeout,
         "End the run after this long, with status 124", "SECONDS"},
        {"yield", 0, 0, G_OPTION_ARG_NONE, &yields,
         "Let waiting ranks give up their core; for more ranks than cores", NULL},
        {0},
    };
    if (!clew_parse_options(&clew_record_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc < 2)
        return clew_refuse_usage(&clew_record_command, "name the command to run");
    if (!(timeout >= 0 && timeout <= G_MAXINT / 1000))
        return clew_refuse_usage(&clew_record_command, "--timeout takes 0 to %d seconds",
                                 G_MAXINT / 1000);
    return record(output, timeout, yields, argv + 1);
}

const ClewCommand clew_record_command = {
    "record",
    "-- COMMAND",
    "Run an MPI program and keep its calls in a bundle.",
    "clew record -o run.clew --timeout 60 -- mpiexec.mpich -n 4 ./program",
    run,
};
