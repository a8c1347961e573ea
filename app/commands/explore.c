/* clew explore */
#include "explore/explore.h"
#include "base/error.h"
#include "commands/commands.h"
#include "common/interruption.h"
#include "common/progress-line.h"
#include "diagnostics/render.h"
#include "explore/summary.h"
#include "history/details/contents.h"
#include "replaying/consent.h"
#include "replaying/guided-run.h"
#include "replaying/workspace.h"
#include "running/options.h"
#include "running/preload.h"

#include "view/recorded.h"
#include <glib/gstdio.h>

enum {
    USUAL_RUNS = 100,
    MOST_RUNS = 1000000,
    LEAST_TIMEOUT_SECONDS = 30,
    TIMEOUT_FACTOR = 10,
};

typedef struct {
    const char *bundle;
    char **command; /* in place of the recorded one */
    int n_runs;
    char *output;
    char *input;
    char *script;
    ClewLaunchOptions launch;
    gboolean yields;
    gboolean consents;
    gboolean is_in_place;
    gboolean as_json;
    char *guided_run; /* its folder, in the child that makes one */
} Options;

typedef struct {
    const Options *options;
    ClewGuidedRuns runs;
} Context;

static void clear_options(Options *options) {
    g_free(options->output);
    g_free(options->input);
    g_free(options->script);
    g_free(options->guided_run);
    clew_launch_options_clear(&options->launch);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)

static gboolean launch(const ClewPlan *guide, ClewLaunchEnd *end, gpointer context,
                       GError **error) {
    return clew_guide_run(&((Context *)context)->runs, guide, end, error);
}

static void tell(guint number, const char *change, ClewVerdict verdict, gpointer context) {
    const Options *options = ((const Context *)context)->options;
    clew_progress_line_clear();
    if (!options->as_json) {
        g_autofree char *lead =
            number ? g_strdup_printf("run %u of at most %d", number, options->n_runs) : NULL;
        fprintf(stderr, "clew: %s: %s: %s\n", lead ? lead : "to be sure", change,
                clew_verdict_words(verdict));
        return;
    }
    json_object *object = json_object_new_object();
    clew_json_add_text(object, "event", "run");
    json_object_object_add(object, "number", number ? json_object_new_int64(number) : NULL);
    clew_json_add_text(object, "change", change);
    clew_json_add_text(object, "verdict", clew_verdict_name(verdict));
    clew_print_json_line(object);
    json_object_put(object);
    fflush(stdout);
}

/* In the current folder, unless it is named. */
static char *make_keepsake(const Options *options, GError **error) {
    g_autofree char *name = g_path_get_basename(options->bundle);
    g_autofree char *path =
        options->output ? g_strdup(options->output) : clew_name_failing_run(name);
    return g_mkdir(path, 0777) == 0 || clew_fail_on_file(error, path) ? g_steal_pointer(&path)
                                                                      : NULL;
}

/* File by file, since the scratch folder may lie on another disk. */
static gboolean keep(const Options *options, ClewFailure *failure, GError **error) {
    g_autofree char *scratch = failure->bundle;
    g_autoptr(GPtrArray) names = clew_list_folder(scratch);
    failure->bundle = make_keepsake(options, error);
    for (guint i = 0; failure->bundle && i < names->len; i++) {
        g_autoptr(GFile) from = g_file_new_build_filename(scratch, names->pdata[i], NULL);
        g_autoptr(GFile) to = g_file_new_build_filename(failure->bundle, names->pdata[i], NULL);
        if (g_file_query_file_type(from, G_FILE_QUERY_INFO_NONE, NULL) == G_FILE_TYPE_REGULAR &&
            !g_file_move(from, to, G_FILE_COPY_NONE, NULL, NULL, NULL, error))
            return FALSE;
    }
    return failure->bundle != NULL;
}

static int conclude(const Options *options, ClewExploration *exploration) {
    g_autoptr(GError) error = NULL;
    const guint *n_runs = exploration->n_runs;
    if (exploration->failure && !keep(options, exploration->failure, &error))
        return clew_print_error(error);
    if (!exploration->was_interrupted && n_runs[CLEW_VERDICT_DEPARTS] > 0 &&
        n_runs[CLEW_VERDICT_PASSES] + n_runs[CLEW_VERDICT_FAILS] == 0) {
        clew_fail(&error, CLEW_ERROR_INPUT, "no run repeated the recorded calls:\n%s",
                  g_strchomp(exploration->departure));
        return clew_print_error(error);
    }
    if (options->as_json) {
        json_object *object = clew_exploration_json(exploration);
        clew_print_json_line(object);
        json_object_put(object);
    } else {
        clew_print_text_result(clew_exploration_text(exploration));
    }
    return exploration->failure ? CLEW_EXIT_FAILED : CLEW_EXIT_FINE;
}

static double measure_duration(const ClewHistory *history) {
    gint64 first = G_MAXINT64;
    gint64 last = G_MININT64;
    for (guint32 rank = 0; rank < history->n_procs; rank++) {
        const ClewCall *calls = &history->calls.first[rank];
        if (calls[0] == calls[1])
            continue;
        first = MIN(first, clew_call_code(&history->calls, CLEW_CALLS_ENTRY, calls[0]));
        last = MAX(last, clew_call_code(&history->calls, CLEW_CALLS_ENTRY, calls[1] - 1));
    }
    return first < last ? (double)(last - first) / 1e9 : 0;
}

static gboolean is_light(const ClewHistory *history) {
    for (guint i = 0; i < history->calls.sites->len; i++)
        if (clew_stack_caller(history->stacks,
                              g_array_index(history->calls.sites, ClewCallSite, i).stack))
            return FALSE;
    return !clew_history_has_contents(history, CLEW_FIELD_DIGEST);
}

/* Takes over the recording. */
static int explore_in(const Options *options, const ClewWorkspaceWish *place, const char *scratch,
                      const ClewSource *script, ClewRun *recording) {
    const ClewInvocation *recorded = recording->plan->invocation;
    ClewInvocation invocation = {place->command, (char *)place->folder,
                                 options->launch.mpi ? options->launch.mpi : recorded->mpi,
                                 options->yields || recorded->yields};
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    ClewProgress progress = clew_interruptible_progress(cancellable);
    double duration = measure_duration(recording->history);
    Context context = {
        options,
        {scratch, &invocation, recorded->folder, options->input,
         options->launch.timeout_text ? options->launch.timeout
                                      : LEAST_TIMEOUT_SECONDS + TIMEOUT_FACTOR * duration,
         duration, place->is_local, place->is_in_place, is_light(recording->history), &progress}};
    ClewExploreWish wish = {(guint)options->n_runs, launch, tell, &context, &progress, script};
    g_autoptr(GError) error = NULL;
    clew_put_off_ending();
    g_autoptr(ClewExploration) exploration = clew_explore(recording, &wish, &error);
    return exploration ? conclude(options, exploration) : clew_print_error(error);
}

/* Before anything runs, so that no failure is found that cannot be kept. */
static gboolean check_means(const Options *options, const ClewInvocation *recorded,
                            GError **error) {
    g_autofree char *library = clew_preload_find(
        CLEW_PRELOAD_REPLAYER, options->launch.mpi ? options->launch.mpi : recorded->mpi, error);
    g_autofree char *keepsake = library ? make_keepsake(options, error) : NULL;
    if (!keepsake)
        return FALSE;
    g_rmdir(keepsake);
    return options->command ||
           (clew_check_invocation(options->bundle, recorded, error) &&
            (options->consents || clew_ask_consent(options->bundle, recorded, error)));
}

static int explore(const Options *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(ClewSource) script =
        options->script ? clew_source_load(options->script, &error) : NULL;
    g_autoptr(ClewRun) recording =
        error ? NULL : clew_run_read(options->bundle, &clew_progress_line, &error);
    clew_progress_line_clear();
    if (!recording || !check_means(options, recording->plan->invocation, &error))
        return clew_print_error(error);
    const ClewInvocation *recorded = recording->plan->invocation;
    g_autofree char *folder = options->command ? g_get_current_dir() : g_strdup(recorded->folder);
    ClewWorkspaceWish place = {
        options->bundle,
        folder,
        recorded->folder,
        clew_count_local_ranks(recording->history) == recording->history->n_procs,
        options->is_in_place,
        options->command ? options->command : recorded->command};
    g_autoptr(ClewWorkspace) workspace = clew_workspace_reserve(&place, &error);
    return workspace ? explore_in(options, &place, workspace->scratch, script,
                                  g_steal_pointer(&recording))
                     : clew_print_error(error);
}

static int check_and_explore(Options *options) {
    if (!clew_launch_options_check(&options->launch, &clew_explore_command))
        return CLEW_EXIT_BAD_INPUT;
    if (options->n_runs < 1 || options->n_runs > MOST_RUNS)
        return clew_refuse_usage(&clew_explore_command, "--runs takes 1 to %d", MOST_RUNS);
    if (options->command && !*options->command)
        return clew_refuse_usage(&clew_explore_command, "name the command to run after --");
    clew_print_errors_as_json(options->as_json);
    int status = explore(options);
    fflush(stdout);
    if (status != CLEW_EXIT_FAILED)
        clew_end_if_asked();
    return status;
}

static int run(int argc, char **argv) {
    g_auto(Options) options = {.n_runs = USUAL_RUNS};
    const GOptionEntry entries[] = {
        {"runs", 0, 0, G_OPTION_ARG_INT, &options.n_runs, "Try at most so many other orders (100)",
         "N"},
        {"timeout", 0, 0, G_OPTION_ARG_STRING, &options.launch.timeout_text,
         "End each run after this long (30 s and ten times the recorded time)", "SECONDS"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
         "Keep a failing run as this bundle (NAME-failing.clew)", "NAME.clew"},
        {"script", 0, 0, G_OPTION_ARG_FILENAME, &options.script,
         "Count each match or assertion of this that fails as an error", "MODEL.ari"},
        {"yes", 0, 0, G_OPTION_ARG_NONE, &options.consents,
         "Run the bundle's command without asking, whoever recorded it", NULL},
        {"in-place", 0, 0, G_OPTION_ARG_NONE, &options.is_in_place,
         "Run in the folder itself and not in a mirror, and so overwrite its files", NULL},
        {"yield", 0, 0, G_OPTION_ARG_NONE, &options.yields,
         "Do collectives as `clew record --yield` does, though the recording did not", NULL},
        {"input", 0, 0, G_OPTION_ARG_FILENAME, &options.input, "The program's standard input",
         "FILE"},
        CLEW_MPI_OPTION(options.launch, "The MPI to use in place of the one that was recorded"),
        CLEW_JSON_OPTION(&options.as_json, "a JSON object for each run, and one for the result"),
        {CLEW_GUIDED_RUN_OPTION, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME,
         &options.guided_run},
        {0},
    };
    options.command = clew_set_command_aside(&argc, argv);
    if (!clew_parse_options(&clew_explore_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (options.guided_run)
        return clew_be_guided_run(options.guided_run);
    if (argc != 2)
        return clew_refuse_usage(&clew_explore_command, "name one bundle");
    options.bundle = argv[1];
    return check_and_explore(&options);
}

const ClewCommand clew_explore_command = {
    "clew explore",
    "BUNDLE [-- COMMAND]",
    "Make the races of a good run fall otherwise, until one fails.",
    "Each run is replayed up to a race, gets another outcome that MPI allows, and is recorded. One "
    "run has no buffered send and only synchronising collectives. A run fails if it has a new "
    "error "
    "or another exit status. Clew then keeps it, says which choices did it, and exits with 1. "
    "Otherwise it says for each race whether the data sent afterwards changed. The runs work in "
    "mirrors of their folder, as a replay does.\n"
    "The manual's page is explore.md.",
    "clew explore run.clew --runs 20",
    run,
};
