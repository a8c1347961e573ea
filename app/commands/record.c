/* clew record */
#include "base/error.h"
#include "base/text.h"
#include "commands/commands.h"
#include "formats/bundle/bundle.h"
#include "formats/storage/folder.h"
#include "running/diagnosis.h"
#include "running/options.h"
#include "running/preload.h"
#include "running/recording.h"

#include "common/reviewing.h"
#include <errno.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char *output;
    char *scratch;
    char *max_size;
    ClewLaunchOptions launch;
    gboolean yields;
    gboolean is_light;
    gboolean has_values;
    gboolean force;
    gboolean stops_on_deadlock;
    gboolean checks;
    gboolean discards_passing;
    ClewReviewOptions review;
    char *suspect; /* the bundle, in the child that looks for a deadlock */
    char **command;
} Options;

static void clear_options(Options *options) {
    g_free(options->output);
    g_free(options->scratch);
    g_free(options->max_size);
    g_free(options->suspect);
    clew_launch_options_clear(&options->launch);
    clew_review_options_clear(&options->review);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static GStrv traced_environment(const Options *options, const char *tracer, const char *bundle) {
    GStrv environment = clew_environment_set_path(g_get_environ(), "CLEW_OUTPUT", bundle);
    if (options->scratch)
        environment = clew_environment_set_path(environment, "CLEW_SCRATCH", options->scratch);
    if (options->max_size) {
        g_autofree char *bytes =
            g_strdup_printf("%" G_GINT64_FORMAT, clew_parse_size(options->max_size));
        environment = g_environ_setenv(environment, "CLEW_MAX_SIZE", bytes, TRUE);
    }
    if (options->yields)
        environment = g_environ_setenv(environment, "CLEW_YIELD", "1", TRUE);
    if (options->is_light)
        environment = g_environ_setenv(environment, "CLEW_LIGHT", "1", TRUE);
    if (options->has_values)
        environment = g_environ_setenv(environment, "CLEW_VALUES", "1", TRUE);
    return clew_environment_preload(environment, tracer, options->launch.mpi);
}

/* Without a name or --force, takes the first free one of run.clew, run-2.clew and so on. */
static char *make_bundle(const Options *options, GError **error) {
    g_autofree char *path = g_strdup(options->output ? options->output : "run.clew");
    if (options->force && g_file_test(path, G_FILE_TEST_EXISTS) && !clew_bundle_remove(path, error))
        return NULL;
    for (int number = 2; g_mkdir(path, 0777) != 0; number++) {
        if (options->output || errno != EEXIST) {
            clew_fail(error, CLEW_ERROR_INPUT, "cannot make %s: %s", path,
                      errno == EEXIST ? "it exists, and is left as it is; --force replaces a bundle"
                                      : g_strerror(errno));
            return NULL;
        }
        g_free(path);
        path = g_strdup_printf("run-%d.clew", number);
    }
    g_autofree char *folder = g_get_current_dir();
    ClewInvocation invocation = {options->command, folder, options->launch.mpi, options->yields};
    if (clew_bundle_begin(path, &invocation, error))
        return g_steal_pointer(&path);
    g_rmdir(path);
    return NULL;
}

/* This comes first, so that --force gives up no bundle for a run that cannot start. */
static gboolean check_launcher(const Options *options, GError **error) {
    g_autofree char *launcher = g_find_program_in_path(options->command[0]);
    return launcher || clew_fail(error, CLEW_ERROR_INPUT, "cannot run %s: there is no such program",
                                 options->command[0]);
}

/* A test that has looked at nothing has not passed. */
static int review(const Options *options, const char *bundle, int own_status) {
    int status = g_file_test(bundle, G_FILE_TEST_EXISTS)
                     ? clew_review_trace(bundle, &options->review, stderr)
                     : (own_status != 0 ? own_status : CLEW_EXIT_BAD_INPUT);
    if (status == CLEW_EXIT_FINE && own_status == 0 && options->discards_passing)
        clew_bundle_remove(bundle, NULL);
    return status != CLEW_EXIT_FINE ? status : own_status;
}

static int record(const Options *options) {
    g_autoptr(GError) error = NULL;
    g_autofree char *tracer = clew_preload_find(CLEW_PRELOAD_TRACER, options->launch.mpi, &error);
    g_autofree char *bundle =
        tracer && check_launcher(options, &error) ? make_bundle(options, &error) : NULL;
    if (!bundle)
        return clew_print_error(error);
    g_auto(GStrv) environment = traced_environment(options, tracer, bundle);
    ClewRecording recording = {bundle,
                               {options->command, environment, .timeout = options->launch.timeout},
                               options->stops_on_deadlock || options->checks};
    int status;
    if (!clew_record(&recording, &status, &error))
        return clew_print_error(error);
    if (options->checks)
        return review(options, bundle, status);
    if (status != 0 && g_file_test(bundle, G_FILE_TEST_EXISTS))
        clew_diagnose_bundle(bundle);
    return status;
}

static int check_and_record(Options *options) {
    if (!clew_launch_options_check(&options->launch, &clew_record_command))
        return CLEW_EXIT_BAD_INPUT;
    if (options->max_size && !clew_parse_size(options->max_size))
        return clew_refuse_usage(&clew_record_command, "--max-size takes a size such as 500M");
    if (options->review.format_name && !g_str_equal(options->review.format_name, "text") &&
        !g_str_equal(options->review.format_name, "gcc"))
        return clew_refuse_usage(&clew_record_command,
                                 "--format takes text or gcc; `clew check` writes the others");
    options->checks |= options->discards_passing || clew_review_options_are_given(&options->review);
    return clew_review_options_check(&options->review, &clew_record_command) ? record(options)
                                                                             : CLEW_EXIT_BAD_INPUT;
}

static int run(int argc, char **argv) {
    g_auto(Options) options = {0};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output, "The bundle to make (run.clew)",
         "NAME.clew"},
        {"force", 0, 0, G_OPTION_ARG_NONE, &options.force, "Replace the bundle if it exists", NULL},
        CLEW_TIMEOUT_OPTION(options.launch),
        {"stop-on-deadlock", 0, 0, G_OPTION_ARG_NONE, &options.stops_on_deadlock,
         "End the run once a deadlock is certain, with status 1", NULL},
        {"yield", 0, 0, G_OPTION_ARG_NONE, &options.yields,
         "Let waiting ranks give up their core; for more ranks than cores", NULL},
        {"light", 0, 0, G_OPTION_ARG_NONE, &options.is_light,
         "Keep no stacks and read no buffers, which costs least", NULL},
        {"values", 0, 0, G_OPTION_ARG_NONE, &options.has_values,
         "Also keep the least, the greatest and the sum of each buffer's numbers", NULL},
        {"max-size", 0, 0, G_OPTION_ARG_STRING, &options.max_size,
         "Drop the middle of the run to stay within this size (half the free room)", "SIZE"},
        {"scratch", 0, 0, G_OPTION_ARG_FILENAME, &options.scratch,
         "Write on each node's own disk during the run", "FOLDER"},
        CLEW_MPI_OPTION(options.launch, "What to take an MPI for that Clew does not recognise"),
        {"check", 0, 0, G_OPTION_ARG_NONE, &options.checks,
         "Stop on a deadlock, print the findings, and exit with 1 on an error; the options below "
         "imply it",
         NULL},
        {"discard-passing", 0, 0, G_OPTION_ARG_NONE, &options.discards_passing,
         "Keep the bundle only if the test fails", NULL},
        CLEW_REVIEW_OPTIONS(options.review, "text|gcc"),
        {CLEW_DEADLOCK_OPTION, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &options.suspect},
        {0},
    };
    if (!clew_parse_options(&clew_record_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (options.suspect)
        return clew_look_for_deadlock(options.suspect);
    if (argc < 2)
        return clew_refuse_usage(&clew_record_command, "name the command to run");
    if (options.is_light && options.has_values)
        return clew_refuse_usage(&clew_record_command,
                                 "--values needs the buffers, which --light does not read");
    options.command = argv + 1;
    return check_and_record(&options);
}

const ClewCommand clew_record_command = {
    "clew record",
    "-- COMMAND",
    "Run an MPI program and keep its calls in a bundle.",
    "COMMAND is the launcher with the unmodified program, which has to use MPICH or Open MPI as a "
    "shared library. The bundle is on disk at all times, so a hang or a kill loses nothing. A run "
    "that ends badly is diagnosed. The exit status is the command's, unless --check finds fault.\n"
    "The manual's pages are recording.md and ci.md.",
    "clew record -o run.clew --timeout 60 -- mpiexec.mpich -n 4 ./program",
    run,
    .runs_a_command = TRUE,
};
