#include "replaying/gdb.h"

#include "base/error.h"
#include "base/io/files.h"
#include "base/quoting.h"
#include "base/text.h"

#include <gio/gio.h>
#include <signal.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#define SEPARATOR "-- clew: next answer --"
#define ATTEMPT "-- clew: next attempt --"
#define QUIETLY(command) "pipe " command " | cat >/dev/null\n"

enum { MOST_AT_ONCE = 16, MOST_ATTEMPTS = 32 };

struct ClewDebugger {
    const ClewTeller *teller;
    const ClewReports *reports;
    ClewScratch *folder;
    GArray *ranks;
    GStrv commands;
    guint n_started;
    GPtrArray *running; /* GSubprocess */
    int terminal;       /* which gdb has been given, or -1 */
    struct termios modes;
};

static char *path_of(const ClewDebugger *debugger, const char *name, guint32 rank) {
    return g_strdup_printf("%s/%s-%u", debugger->folder, name, rank);
}

/* The frame is known by its program counter, whichever thread has it. */
static void append_frame_search(GString *script, const ClewLiveRank *live) {
    if (!live->stack || live->stack->len == 0)
        return;
    guint64 address = g_array_index(live->stack, ClewLiveFrame, 0).address;
    g_string_append_printf(script, "clew-seek 0x%" G_GINT64_MODIFIER "x\n", address);
}

/* Its expressions are the same in C and Fortran. */
static GString *new_script(void) {
    GString *script = g_string_new("define clew-note\n"
                                   "  if $pc == $arg0\n"
                                   "    set $clew_thread = $_thread\n"
                                   "  end\n"
                                   "end\n"
                                   "define clew-seek\n"
                                   "  set $clew_pc = $arg0\n"
                                   "  set $clew_thread = $_thread\n"
                                   "  taas frame apply 60 -s clew-note $arg0\n");
    g_string_append(script, QUIETLY("thread $clew_thread"));
    return g_string_append(script, "  select-frame 0\n"
                                   "  while $pc - $arg0\n"
                                   "    up-silently\n"
                                   "  end\n"
                                   "end\n");
}

/* Makes `bt` begin at the frame that was sought. A gdb without Python says so and goes on. */
static const char frame_filter[] =
    "class FromProgram:\n"
    "    name, priority, enabled = 'clew', 100, True\n"
    "    def filter(self, frames):\n"
    "        frames = list(frames)\n"
    "        sought = int(gdb.convenience_variable('clew_pc') or 0)\n"
    "        places = [frame.address() for frame in frames]\n"
    "        return iter(frames[places.index(sought) if sought in places else 0:])\n"
    "gdb.frame_filters['clew'] = FromProgram()\n";

/* A failed command ends `clew-try` before it counts as done, and is tried again a frame further
 * out. */
static const char attempts[] = "set $clew_done = 0\n"
                               "set $clew_ups = 0\n"
                               "define clew-try\n"
                               "  if $clew_done == 0\n"
                               "    echo \\n" ATTEMPT "\\n\n"
                               "    if $arg1\n"
                               "      up-silently\n"
                               "      set $clew_ups = $clew_ups + 1\n"
                               "    end\n"
                               "    source %s/command-$arg0\n"
                               "    set $clew_done = 1\n"
                               "  end\n"
                               "end\n"
                               "define clew-next\n"
                               "  echo \\n" SEPARATOR "\\n\n"
                               "  if $clew_ups\n"
                               "    down-silently $clew_ups\n"
                               "  end\n"
                               "  set $clew_done = 0\n"
                               "  set $clew_ups = 0\n"
                               "end\n";

/* If this fails, gdb says so. */
static void write_script(const char *path, const char *text) {
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static GPtrArray *begin_arguments(const char *script_path, const GString *script) {
    GPtrArray *arguments = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *filter_path = g_strconcat(script_path, ".py", NULL);
    write_script(filter_path, frame_filter);
    write_script(script_path, script->str);
    const char *const words[] = {"gdb", "-q", "-x", filter_path, "-x", script_path};
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++)
        g_ptr_array_add(arguments, g_strdup(words[i]));
    return arguments;
}

static void add_pair(GPtrArray *arguments, const char *option, const char *value) {
    g_ptr_array_add(arguments, g_strdup(option));
    g_ptr_array_add(arguments, g_strdup(value));
}

static const char *host_of(const ClewReports *reports, guint32 rank) {
    return reports->ranks[rank].report.host;
}

static gboolean is_here(const char *host) {
    return g_str_equal(host, g_get_host_name());
}

/* A remote shell takes the command as one line for the shell there. */
static GStrv wrap_for_host(const char *host, char **command, gboolean has_terminal,
                           GError **error) {
    const char *setting = g_getenv("CLEW_REMOTE_SHELL");
    g_auto(GStrv) shell = NULL;
    if (is_here(host))
        return g_strdupv(command);
    if (!g_regex_match_simple("^\\w[\\w.-]*$", host, G_REGEX_DOLLAR_ENDONLY, 0)) {
        clew_fail(error, CLEW_ERROR_INPUT, "cannot reach a host with the name '%s'", host);
        return NULL;
    }
    if (!g_shell_parse_argv(setting && *setting ? setting
                            : has_terminal      ? "ssh -t"
                                                : "ssh",
                            NULL, &shell, error))
        return NULL;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *line = clew_quote_command(command);
    g_strv_builder_addv(words, (const char **)shell);
    g_strv_builder_add_many(words, host, line, NULL);
    return g_strv_builder_end(words);
}

static void spawn(ClewDebugger *debugger, GSubprocessLauncher *launcher, guint32 rank,
                  GPtrArray *arguments) {
    g_autoptr(GError) error = NULL;
    g_ptr_array_add(arguments, NULL);
    g_auto(GStrv) command =
        wrap_for_host(host_of(debugger->reports, rank), (char **)arguments->pdata,
                      debugger->terminal >= 0, &error);
    GSubprocess *gdb =
        command ? g_subprocess_launcher_spawnv(launcher, (const char *const *)command, &error)
                : NULL;
    if (gdb)
        g_ptr_array_add(debugger->running, gdb);
    else if (error)
        clew_tell(debugger->teller, "error", "%s", error->message);
}

static void start_batch(ClewDebugger *debugger, guint32 rank) {
    const ClewLiveRank *live = &debugger->reports->ranks[rank];
    g_autofree char *script_path = path_of(debugger, "gdb", rank);
    g_autofree char *output_path = path_of(debugger, "answers", rank);
    g_autoptr(GString) script = new_script();
    g_string_append_printf(script, "attach %u\n", live->report.pid);
    append_frame_search(script, live);
    g_string_append_printf(script, attempts, debugger->folder);
    g_autoptr(GPtrArray) arguments = begin_arguments(script_path, script);
    g_ptr_array_add(arguments, g_strdup("-batch"));
    add_pair(arguments, "-ex", "clew-next");
    for (guint i = 0; debugger->commands[i]; i++) {
        for (guint frame = 0; frame < CLAMP(live->stack->len, 1, MOST_ATTEMPTS); frame++) {
            g_autofree char *attempt = g_strdup_printf("clew-try %u %u", i, frame);
            add_pair(arguments, "-ex", attempt);
        }
        add_pair(arguments, "-ex", "clew-next");
    }
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_set_stdout_file_path(launcher, output_path);
    spawn(debugger, launcher, rank, arguments);
}

static void give_terminal(int terminal, pid_t group) {
    sigset_t stop;
    sigset_t before;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTTOU);
    sigprocmask(SIG_BLOCK, &stop, &before);
    tcsetpgrp(terminal, group);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

/* Ctrl-C is for gdb then, and must not reach the launcher. */
static void take_foreground(gpointer terminal) {
    setpgid(0, 0);
    give_terminal(GPOINTER_TO_INT(terminal), getpid());
}

static void append_rank_command(GString *script, const ClewDebugger *debugger) {
    g_string_append(script, "define rank\n");
    for (guint i = 0; i < debugger->ranks->len; i++) {
        guint32 rank = clew_ids_get(debugger->ranks, i);
        g_string_append_printf(script, "if $arg0 == %u\n" QUIETLY("inferior %u"), rank, i + 1);
        append_frame_search(script, &debugger->reports->ranks[rank]);
        g_string_append(script, "frame\nend\n");
    }
    g_string_append(script, "end\ndocument rank\nSelect an attached rank where it has halted.\n"
                            "end\n");
}

static void start_session(ClewDebugger *debugger, int input) {
    g_autofree char *script_path = path_of(debugger, "gdb", 0);
    g_autoptr(GString) script = g_string_prepend(new_script(), "set confirm off\n");
    append_rank_command(script, debugger);
    for (guint i = 0; i < debugger->ranks->len; i++) {
        if (i > 0)
            g_string_append_printf(script, QUIETLY("add-inferior") QUIETLY("inferior %u"), i + 1);
        g_string_append_printf(
            script, QUIETLY("attach %u"),
            debugger->reports->ranks[clew_ids_get(debugger->ranks, i)].report.pid);
    }
    clew_append_ids(g_string_append(script, "echo \\nAttached to "), debugger->ranks);
    g_string_append_printf(script, ". `rank N` selects one; `quit` returns to Clew.\\n\nrank %u\n",
                           clew_ids_get(debugger->ranks, 0));
    g_autoptr(GPtrArray) arguments = begin_arguments(script_path, script);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    g_subprocess_launcher_take_stdin_fd(launcher, dup(input));
    if (tcgetpgrp(input) == getpgrp() && tcgetattr(input, &debugger->modes) == 0) {
        debugger->terminal = input;
        g_subprocess_launcher_set_child_setup(launcher, take_foreground, STDIN_FILENO, NULL);
    }
    spawn(debugger, launcher, clew_ids_get(debugger->ranks, 0), arguments);
}

/* One gdb can have only the ranks of one host. */
static GArray *choose_halted(const ClewTeller *teller, const ClewReports *reports,
                             const GArray *ranks, gboolean is_one_gdb) {
    GArray *chosen = clew_ids_new();
    g_autoptr(GArray) left_out = clew_ids_new();
    for (guint i = 0; i < ranks->len; i++) {
        guint32 rank = clew_ids_get(ranks, i);
        if (reports->ranks[rank].report.state <= CLEW_REPLAY_RUNNING)
            continue;
        gboolean fits =
            !is_one_gdb || chosen->len == 0 ||
            g_str_equal(host_of(reports, rank), host_of(reports, clew_ids_get(chosen, 0)));
        clew_ids_add(fits ? chosen : left_out, rank);
    }
    g_autoptr(GString) names = g_string_new(NULL);
    clew_append_ids_briefly(names, left_out);
    if (left_out->len > 0)
        clew_tell(teller, "note", "%s run on other hosts; choose them next with `ranks`",
                  names->str);
    else if (chosen->len == 0)
        clew_tell(teller, "error", "none of the chosen ranks has halted");
    return chosen;
}

/* Every host sees the folder of the reports, so gdb's scripts lie there. */
ClewDebugger *clew_debugger_start(const ClewTeller *teller, const ClewReports *reports,
                                  const GArray *ranks, char **commands, int input) {
    g_autoptr(GArray) halted = choose_halted(teller, reports, ranks, !commands);
    g_autoptr(GError) error = NULL;
    ClewScratch *folder = halted->len > 0 ? clew_scratch_new(reports->folder, &error) : NULL;
    if (error)
        clew_tell(teller, "error", "%s", error->message);
    if (!folder)
        return NULL;
    ClewDebugger *debugger = g_new(ClewDebugger, 1);
    *debugger = (ClewDebugger){teller,
                               reports,
                               folder,
                               g_steal_pointer(&halted),
                               g_strdupv(commands),
                               .running = g_ptr_array_new_with_free_func(g_object_unref),
                               .terminal = -1};
    for (guint i = 0; commands && commands[i]; i++) {
        g_autofree char *path = path_of(debugger, "command", i);
        write_script(path, commands[i]);
    }
    if (!commands)
        start_session(debugger, input);
    return debugger;
}

static GStrv read_answers(const ClewDebugger *debugger, guint32 rank) {
    g_autofree char *path = path_of(debugger, "answers", rank);
    g_autofree char *bytes = NULL;
    g_file_get_contents(path, &bytes, NULL, NULL);
    g_autofree char *text = g_utf8_make_valid(bytes ? bytes : "", -1);
    g_autoptr(GRegex) blame =
        g_regex_new("^.*: Error in sourced command file:\n", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(blame, text, -1, 0, "", 0, NULL);
    return g_strsplit(plain, "\n" SEPARATOR "\n", -1);
}

/* A name that the halted routine does not know means that of the nearest caller which does. */
static char *choose_attempt(const char *text) {
    g_auto(GStrv) attempt = g_strsplit(text, "\n" ATTEMPT "\n", -1);
    if (g_strv_length(attempt) < 2)
        return g_strchomp(g_strdup(text));
    for (guint i = 1; attempt[i]; i++)
        if (!g_str_has_prefix(attempt[i], "No symbol \"") &&
            !g_str_has_prefix(attempt[i], "No symbol table is loaded") &&
            !g_str_has_prefix(attempt[i], "Initial frame selected"))
            return g_strchomp(g_strdup(attempt[i]));
    return g_strchomp(g_strdup(attempt[1]));
}

static void cut_at(char *text, const char *part) {
    char *found = strstr(text, part);
    if (found)
        *found = '\0';
}

/* What comes before the first separator is gdb's own. Where it got no further, that says why. */
static void tell_answers(const ClewDebugger *debugger) {
    guint n_commands = g_strv_length(debugger->commands);
    g_autoptr(GPtrArray) answers = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < n_commands; i++)
        g_ptr_array_add(answers, clew_answers_new());
    for (guint k = 0; k < debugger->ranks->len; k++) {
        g_auto(GStrv) parts = read_answers(debugger, clew_ids_get(debugger->ranks, k));
        guint n_parts = g_strv_length(parts);
        if (n_parts == 1)
            cut_at(parts[0], "Undefined command: \"clew-");
        for (guint i = 0; i < n_commands; i++) {
            g_autofree char *text = choose_attempt(i + 1 < n_parts ? parts[i + 1]
                                                   : n_parts == 1  ? parts[0]
                                                                   : "");
            clew_answers_add(answers->pdata[i], text, clew_ids_get(debugger->ranks, k));
        }
    }
    for (guint i = 0; i < n_commands; i++)
        clew_tell_answers(debugger->teller, debugger->commands[i], answers->pdata[i]);
}

gboolean clew_debugger_step(ClewDebugger *debugger) {
    GPtrArray *running = debugger->running;
    for (guint i = running->len; i-- > 0;)
        if (!g_subprocess_get_identifier(running->pdata[i]))
            g_ptr_array_remove_index_fast(running, i);
    while (debugger->commands && debugger->n_started < debugger->ranks->len &&
           running->len < MIN(g_get_num_processors(), MOST_AT_ONCE))
        start_batch(debugger, clew_ids_get(debugger->ranks, debugger->n_started++));
    if (running->len == 0 && debugger->commands)
        tell_answers(debugger);
    return running->len > 0;
}

void clew_debugger_free(ClewDebugger *debugger) {
    for (guint i = 0; i < debugger->running->len; i++)
        g_subprocess_force_exit(debugger->running->pdata[i]);
    if (debugger->terminal >= 0) {
        give_terminal(debugger->terminal, getpgrp());
        tcsetattr(debugger->terminal, TCSANOW, &debugger->modes);
    }
    g_ptr_array_unref(debugger->running);
    g_array_unref(debugger->ranks);
    g_strfreev(debugger->commands);
    clew_scratch_free(debugger->folder);
    g_free(debugger);
}
