/* clew replay */
#include "base/error.h"
#include "base/io/files.h"
#include "commands/commands.h"
#include "common/input.h"
#include "common/ranks.h"
#include "common/terminal.h"
#include "replaying/consent.h"
#include "replaying/run.h"
#include "replaying/workspace.h"
#include "running/options.h"
#include "running/preload.h"
#include "session/session.h"

#include <fcntl.h>
#include <unistd.h>

#define CORE "core"

typedef struct {
    const char *bundle;
    char **command; /* in place of the recorded one */
    char *script;
    GStrv statements;
    char *gdb_ranks;
    GStrv gdb_commands;
    char *input;
    ClewLaunchOptions launch;
    gboolean yields;
    gboolean continues;
    gboolean consents;
    gboolean is_in_place;
    gboolean as_json;
} Options;

typedef struct {
    GArray *cut; /* NULL for none */
    GArray *core;
    char *text;
} Breakpoint;

static void clear_options(Options *options) {
    g_free(options->script);
    g_strfreev(options->statements);
    g_free(options->gdb_ranks);
    g_strfreev(options->gdb_commands);
    g_free(options->input);
    clew_launch_options_clear(&options->launch);
}

static void clear_breakpoint(Breakpoint *breakpoint) {
    g_clear_pointer(&breakpoint->cut, g_array_unref);
    g_clear_pointer(&breakpoint->core, g_array_unref);
    g_clear_pointer(&breakpoint->text, g_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, clear_options)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Breakpoint, clear_breakpoint)

static void note_break(const ClewReport *report, gpointer data) {
    Breakpoint *breakpoint = data;
    if (report->statement->kind != CLEW_STATEMENT_BREAK)
        return;
    json_object *core = json_object_object_get(report->json, CORE);
    clear_breakpoint(breakpoint);
    breakpoint->text = g_strdup(report->text->str);
    breakpoint->core = clew_ids_new();
    for (gsize i = 0; i < json_object_array_length(core); i++)
        clew_ids_add(breakpoint->core,
                     (guint32)json_object_get_int(json_object_array_get_idx(core, i)));
}

static gboolean find_breakpoint(const Options *options, const ClewHistory *history,
                                Breakpoint *breakpoint, GError **error) {
    g_autoptr(ClewSource) source = clew_load_script(options->script, options->statements, error);
    g_autoptr(ClewSession) session = clew_session_new(history);
    ClewRunOptions how = {.wants_json = TRUE, .on_report = note_break, .data = breakpoint};
    if (!source || !clew_session_run(session, source, &how, NULL, error))
        return FALSE;
    g_autoptr(ClewState) state = clew_session_dup_state(session);
    if (!state->breakpoint)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: sets no breakpoint; end it with `break before NODE` or `break after "
                         "NODE`",
                         source->name);
    breakpoint->cut = g_array_ref(state->breakpoint);
    return TRUE;
}

static gboolean wants_gdb(const Options *options) {
    return options->gdb_ranks || options->gdb_commands;
}

static gboolean check_means(const Options *options, const ClewPlan *plan, GError **error) {
    g_autofree char *gdb = g_find_program_in_path("gdb");
    if (wants_gdb(options) && !gdb)
        return clew_fail(error, CLEW_ERROR_INPUT, "cannot attach gdb: it is not installed");
    if (wants_gdb(options) && !options->script && !options->statements && plan->has_finished)
        fputs("clew: without a breakpoint, gdb is attached only where a rank departs\n", stderr);
    return TRUE;
}

/* The launcher inherits standard input and output, so Clew moves what it keeps out of the way. */
static gboolean share_streams(const Options *options, ClewReplay *replay, GError **error) {
    gboolean keeps_input = replay->core || wants_gdb(options) || options->as_json;
    const char *path = options->input ? options->input : keeps_input ? "/dev/null" : NULL;
    replay->input = keeps_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    if (path) {
        int file = open(path, O_RDONLY);
        if (file < 0 || dup2(file, STDIN_FILENO) < 0)
            return clew_fail_on_file(error, path);
        if (file != STDIN_FILENO)
            close(file);
    }
    if (options->as_json) {
        replay->teller.file =
            clew_terminal_open(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
        dup2(STDERR_FILENO, STDOUT_FILENO);
    }
    return TRUE;
}

static void mention_doubts(const Options *options, const ClewReplay *replay) {
    const ClewPlan *plan = replay->plan;
    guint n_here = clew_count_local_ranks(plan->history);
    if (!plan->is_whole)
        clew_tell(&replay->teller, "note",
                  "the trace stops before the run did; beyond its end nothing is forced");
    if (!options->yields && !plan->invocation->yields && plan->members->len > 0 &&
        n_here > 2 * g_get_num_processors())
        clew_tell(&replay->teller, "note",
                  "collectives are slow with %u ranks on %u cores; --yield makes them quick",
                  n_here, g_get_num_processors());
}

static const char *named_mpi(const Options *options, const ClewPlan *plan) {
    return options->launch.mpi ? options->launch.mpi : plan->invocation->mpi;
}

static int launch(const Options *options, const char *library, const ClewWorkspace *workspace,
                  const ClewReplay *replay) {
    g_auto(GStrv) environment =
        clew_workspace_environment(workspace, library, named_mpi(options, replay->plan));
    if (!options->is_in_place && !workspace->covers_originals)
        clew_tell(&replay->teller, "note",
                  "the mirror is a plain copy: an absolute path that a script, a file or the "
                  "program itself names still leads to the real files");
    mention_doubts(options, replay);
    int status = clew_replay_run(replay, (ClewLaunch){.command = workspace->command,
                                                      .environment = environment,
                                                      .folder = workspace->folder,
                                                      .timeout = options->launch.timeout});
    if (!options->is_in_place)
        fputs("clew: what the run wrote into the mirror is dropped; --in-place keeps it\n", stderr);
    return status;
}

static int prepare_and_launch(const Options *options, const char *library, ClewReplay *replay) {
    const ClewPlan *plan = replay->plan;
    const ClewInvocation *recorded = plan->invocation;
    g_autoptr(GError) error = NULL;
    gboolean is_asked_for = options->command || options->consents;
    if ((!is_asked_for && !clew_ask_consent(options->bundle, recorded, &error)) ||
        !share_streams(options, replay, &error))
        return clew_tell_failure(&replay->teller, error);
    g_autofree char *folder = options->command ? g_get_current_dir() : g_strdup(recorded->folder);
    ClewWorkspaceWish wish = {
        options->bundle,      folder,
        recorded->folder,     clew_count_local_ranks(plan->history) == plan->history->n_procs,
        options->is_in_place, options->command ? options->command : recorded->command};
    g_autoptr(ClewWorkspace) workspace = clew_workspace_new(&wish, &error);
    if (!workspace ||
        !clew_plan_write(plan, workspace->scratch, options->yields || recorded->yields, &error))
        return clew_tell_failure(&replay->teller, error);
    replay->folder = workspace->scratch;
    clew_tell_start(&replay->teller, wish.command, folder,
                    options->is_in_place ? NULL : workspace->folder, plan->history->n_procs);
    return launch(options, library, workspace, replay);
}

static int replay_bundle(const Options *options) {
    ClewReplay replay = {.teller = {stdout, options->as_json},
                         .wants_gdb = wants_gdb(options),
                         .gdb_commands = options->gdb_commands,
                         .continues = options->continues};
    g_autoptr(GError) error = NULL;
    g_auto(Breakpoint) breakpoint = {0};
    g_autoptr(ClewPlan) plan = clew_plan_read(options->bundle, NULL, &error);
    g_autofree char *library =
        plan ? clew_preload_find(CLEW_PRELOAD_REPLAYER, named_mpi(options, plan), &error) : NULL;
    if (!library || !check_means(options, plan, &error) ||
        (!options->command && !clew_check_invocation(options->bundle, plan->invocation, &error)) ||
        ((options->script || options->statements) &&
         !find_breakpoint(options, plan->history, &breakpoint, &error)))
        return clew_tell_failure(&replay.teller, error);
    gboolean chooses = options->gdb_ranks && !g_str_equal(options->gdb_ranks, CORE);
    guint32 n_ranks = plan->history->n_procs;
    g_autoptr(GArray) chosen = chooses ? clew_parse_ranks(options->gdb_ranks, n_ranks) : NULL;
    if (chooses && !chosen)
        return clew_refuse_usage(&clew_replay_command,
                                 "--gdb takes core, all, or ranks from 0 to %u such as 0,2..3",
                                 n_ranks - 1);
    replay.plan = plan;
    replay.core = breakpoint.core;
    replay.chosen = chosen;
    replay.halts = breakpoint.cut || (!plan->has_finished && plan->is_whole);
    g_autoptr(ClewHalting) halting = replay.halts ? clew_plan_halt_at(plan, breakpoint.cut) : NULL;
    if (breakpoint.cut)
        clew_tell_breakpoint(&replay.teller, breakpoint.text, breakpoint.core, halting);
    return prepare_and_launch(options, library, &replay);
}

static int check_and_replay(Options *options) {
    if (!clew_launch_options_check(&options->launch, &clew_replay_command))
        return CLEW_EXIT_BAD_INPUT;
    if (options->script && options->statements)
        return clew_refuse_usage(&clew_replay_command, "give --script or -e, not both");
    if (options->command && !*options->command)
        return clew_refuse_usage(&clew_replay_command, "name the command to run after --");
    return replay_bundle(options);
}

/* Keeps a bare --gdb from taking the next word for its ranks. */
static void complete_gdb_option(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (g_str_equal(argv[i], "--gdb"))
            argv[i] = "--gdb=" CORE;
}

static int run(int argc, char **argv) {
    g_auto(Options) options = {0};
    const GOptionEntry entries[] = {
        {"script", 0, 0, G_OPTION_ARG_FILENAME, &options.script,
         "Halt at this script's `break before|after NODE`", "SCRIPT.ari"},
        CLEW_STATEMENTS_OPTION(&options.statements),
        {"gdb", 0, 0, G_OPTION_ARG_STRING, &options.gdb_ranks,
         "Attach gdb to these halted ranks; without =RANKS, to the core ones", "RANKS"},
        {"gdb-command", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.gdb_commands,
         "Run this on each of those, and group equal answers", "COMMAND"},
        {"continue", 0, 0, G_OPTION_ARG_NONE, &options.continues,
         "Continue the halted ranks without asking", NULL},
        {"yes", 0, 0, G_OPTION_ARG_NONE, &options.consents,
         "Run the bundle's command without asking, whoever recorded it", NULL},
        {"in-place", 0, 0, G_OPTION_ARG_NONE, &options.is_in_place,
         "Run in the folder itself and not in a mirror, and so overwrite its files", NULL},
        CLEW_TIMEOUT_OPTION(options.launch),
        {"yield", 0, 0, G_OPTION_ARG_NONE, &options.yields,
         "Do collectives as `clew record --yield` does, though the recording did not", NULL},
        {"input", 0, 0, G_OPTION_ARG_FILENAME, &options.input, "The program's standard input",
         "FILE"},
        CLEW_MPI_OPTION(options.launch, "The MPI to use in place of the one that was recorded"),
        CLEW_JSON_OPTION(&options.as_json, "a JSON object for each thing that happens"),
        {0},
    };
    options.command = clew_set_command_aside(&argc, argv);
    complete_gdb_option(argc, argv);
    if (!clew_parse_options(&clew_replay_command, entries, &argc, &argv))
        return CLEW_EXIT_BAD_INPUT;
    if (argc != 2)
        return clew_refuse_usage(&clew_replay_command, "name one bundle");
    options.bundle = argv[1];
    return check_and_replay(&options);
}

const ClewCommand clew_replay_command = {
    "clew replay",
    "BUNDLE [-- COMMAND]",
    "Run a recorded program again as it ran, and halt it for gdb.",
    "Every race falls as it did in the recording. The ranks halt in a consistent state at the "
    "script's breakpoint, or where a run that did not finish was cut off. COMMAND replaces the "
    "recorded one. A command that you did not record is shown first, and runs only if you agree. "
    "The run works in a mirror of its folder, so the files there stay as they are.\n"
    "The manual's page is replay.md.",
    "clew replay run.clew --script race.ari --gdb-command 'print level'",
    run,
};
