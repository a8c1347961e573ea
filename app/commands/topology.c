/* clew topology measure, and clew topology layout */
#include "base/error.h"
#include "base/io/draft.h"
#include "base/io/paths.h"
#include "commands/commands.h"
#include "plot/machine-map.h"
#include "running/launch.h"
#include "running/options.h"
#include "topology/summary.h"

#include <stdio.h>

typedef struct {
    char *picture;
    char *by;
    int seed;
    gboolean as_json;
} LayoutOptions;

static int run_measure(int argc, char **argv);
static int run_layout(int argc, char **argv);

static const ClewCommand measure_command = {
    "clew topology measure",
    "-o FILE -- LAUNCHER",
    "Measure latency and bandwidth between all ranks.",
    "LAUNCHER names no program: Clew adds its probe.\n"
    "The manual's page is topology.md.",
    "clew topology measure -o machine.json --layout -- mpiexec.mpich -n 8",
    run_measure,
    .runs_a_command = TRUE,
};

static const ClewCommand layout_command = {
    "clew topology layout",
    "FILE",
    "Lay out the ranks so that distance shows latency.",
    "FILE is a measurement, a CSV matrix or a trace.\n"
    "The manual's page is topology.md.",
    "clew topology layout machine.json -o map.png",
    run_layout,
};

static void clear_options(LayoutOptions *options) {
    g_free(options->picture);
    g_free(options->by);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LayoutOptions, clear_options)

static gboolean check_metric(const ClewCommand *command, const char *by) {
    if (!by || g_str_equal(by, "latency") || g_str_equal(by, "bandwidth"))
        return TRUE;
    clew_refuse_usage(command, "--by takes latency or bandwidth, not '%s'", by);
    return FALSE;
}

static void print_layout(const ClewLayout *layout, const ClewSlowness *slowness, gboolean as_json) {
    if (!as_json) {
        clew_print_text_result(clew_layout_text(layout, slowness));
        return;
    }
    g_autoptr(GString) caveats = g_string_new(NULL);
    clew_topology_append_caveats(caveats, layout->topology);
    fputs(caveats->str, stderr);
    clew_print_json_result(clew_layout_json(layout, slowness));
}

static int lay_out(const char *path, const LayoutOptions *options) {
    ClewMetric metric =
        g_strcmp0(options->by, "bandwidth") == 0 ? CLEW_BY_BANDWIDTH : CLEW_BY_LATENCY;
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewTopology) topology = clew_topology_open(path, metric, NULL, &error);
    g_autoptr(ClewLayout) layout =
        topology ? clew_layout_run(topology, (guint32)options->seed, NULL, NULL, NULL, &error)
                 : NULL;
    if (!layout)
        return clew_print_error(error);
    g_autoptr(ClewSlowness) slowness = clew_slowness_find(topology);
    if (options->picture &&
        !clew_machine_map_save(&(ClewMachineMap){layout, slowness}, options->picture, &error))
        return clew_print_error(error);
    print_layout(layout, slowness, options->as_json);
    return CLEW_EXIT_FINE;
}

#define METRIC_OPTION(options)                                                                     \
    {                                                                                              \
        "by", 0, 0, G_OPTION_ARG_STRING, &(options).by,                                            \
            "Show latency, or the inverse of bandwidth", "latency|bandwidth"                       \
    }
#define SEED_OPTION(options)                                                                       \
    {                                                                                              \
        "seed", 0, 0, G_OPTION_ARG_INT, &(options).seed, "Where the random start comes from (0)",  \
            "N"                                                                                    \
    }

static int run_layout(int argc, char **argv) {
    g_auto(LayoutOptions) options = {0};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.picture, "Draw the map",
         "MAP.png|svg|pdf"},
        METRIC_OPTION(options),
        SEED_OPTION(options),
        CLEW_JSON_OPTION(&options.as_json, "the layout as JSON"),
        {0},
    };
    if (!clew_parse_options(&layout_command, entries, &argc, &argv) ||
        !check_metric(&layout_command, options.by))
        return CLEW_EXIT_BAD_INPUT;
    clew_print_errors_as_json(options.as_json);
    return argc == 2 ? lay_out(argv[1], &options)
                     : clew_refuse_usage(&layout_command, "name one file");
}

/* By the file behind the launcher's name. One such as srun serves either MPI. */
static const char *guess_mpi(const char *launcher) {
    g_autofree char *found = g_find_program_in_path(launcher);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    g_autofree char *name = g_path_get_basename(real ? real : launcher);
    if (g_str_equal(name, "orterun") || g_str_equal(name, "prterun") || strstr(name, "openmpi"))
        return "openmpi";
    if (strstr(name, "hydra"))
        return "mpich";
    return clew_usual_mpi();
}

/* The probe writes beside the output, which is replaced only by a whole measurement. */
static gboolean measure(char **launcher, const char *mpi, const char *output, GError **error) {
    g_auto(ClewDraft) draft = {0};
    if (!clew_draft_begin(&draft, output, error))
        return FALSE;
    g_autofree char *name = g_strconcat("probe/clew-probe-", mpi, NULL);
    g_autofree char *probe = clew_own_path(CLEW_FOLDER_TRACERS, name);
    if (!g_file_test(probe, G_FILE_TEST_IS_EXECUTABLE))
        return clew_fail(error, CLEW_ERROR_INPUT, "this Clew was built without its probe, %s",
                         probe);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)launcher);
    g_strv_builder_add_many(builder, probe, draft.path, NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    int status;
    if (!clew_launch(&(ClewLaunch){command}, &status, error))
        return FALSE;
    g_autoptr(ClewTopology) topology =
        clew_topology_read_measurement(draft.path, CLEW_BY_LATENCY, NULL);
    if (!topology && status != 0)
        return clew_fail(error, CLEW_ERROR_INPUT, "%s ended with status %d; nothing was measured",
                         *launcher, status);
    if (!topology)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "nothing was measured; the launcher has to start from 2 to %d ranks of "
                         "%s; --mpi names another MPI",
                         CLEW_MAX_TOPOLOGY_RANKS, mpi);
    if (!clew_draft_commit(&draft, error))
        return FALSE;
    fprintf(stderr, "clew: measured %u ranks on %u node%s into %s\n", topology->n,
            topology->n_nodes, topology->n_nodes == 1 ? "" : "s", output);
    return TRUE;
}

static int run_measure(int argc, char **argv) {
    g_auto(LayoutOptions) options = {0};
    g_autofree char *output = NULL;
    g_auto(ClewLaunchOptions) launch = {0};
    gboolean lays_out = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Where the measurement goes", "FILE"},
        CLEW_MPI_OPTION(launch, "The launcher's MPI, where its name does not tell"),
        {"layout", 0, 0, G_OPTION_ARG_NONE, &lays_out, "Lay it out as well", NULL},
        {"map", 0, 0, G_OPTION_ARG_FILENAME, &options.picture, "Lay it out and draw the map",
         "MAP.png|svg|pdf"},
        METRIC_OPTION(options),
        SEED_OPTION(options),
        CLEW_JSON_OPTION(&options.as_json, "the layout as JSON"),
        {0},
    };
    if (!clew_parse_options(&measure_command, entries, &argc, &argv) ||
        !check_metric(&measure_command, options.by) ||
        !clew_launch_options_check(&launch, &measure_command))
        return CLEW_EXIT_BAD_INPUT;
    if (!output || argc < 2)
        return clew_refuse_usage(&measure_command,
                                 "name the output and the launcher, without a program");
    clew_print_errors_as_json(options.as_json);
    g_autoptr(GError) error = NULL;
    if (!measure(argv + 1, launch.mpi ? launch.mpi : guess_mpi(argv[1]), output, &error))
        return clew_print_error(error);
    return lays_out || options.picture || options.as_json ? lay_out(output, &options)
                                                          : CLEW_EXIT_FINE;
}

const ClewCommand clew_topology_command = {
    "clew topology",
    "COMMAND [ARGUMENTS]",
    "Measure the machine, and map its latencies.",
    "The map shows nodes and sockets as clusters, and picks out slow ranks and links.\n"
    "The manual's page is topology.md.",
    "clew topology measure -o machine.json --layout -- mpiexec.mpich -n 8",
    .subcommands = (const ClewCommand *const[]){&measure_command, &layout_command, NULL},
};
