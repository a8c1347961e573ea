#include "replaying/run.h"

#include "base/text.h"
#include "common/command.h"
#include "common/ranks.h"
#include "common/shell.h"
#include "replaying/gdb.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { QUIET_SECONDS = 15, STOP = 1 };

typedef enum { ARRIVING, HALTED, RUNNING, DEPARTED } Phase;

typedef struct {
    const ClewReplay *wish;
    const ClewTeller *teller;
    ClewReports *reports;
    Phase phase;
    gboolean was_ended;
    GArray *chosen;
    ClewDebugger *debugger;
    GString *typed;
    gboolean has_input;
    gboolean has_prompted;
    guint n_halted;
    gint64 last_change; /* 0 once the quiet has been mentioned */
} Run;

static guint32 count_ranks(const Run *run) {
    return run->wish->plan->history->n_procs;
}

static void tell_ranks(const Run *run, const char *name) {
    g_autofree char *path = g_build_filename(run->wish->folder, name, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, &error))
        clew_tell(run->teller, "error", "%s", error->message);
}

static void tell_whereabouts(const Run *run, const char *event, const char *lead,
                             const GArray *ranks) {
    g_autoptr(GString) text = g_string_new(NULL);
    clew_reports_append_whereabouts(run->reports, ranks, text);
    clew_tell(run->teller, event, "%s:\n%s", lead, text->str);
}

static GArray *list_unhalted(const Run *run) {
    GArray *ranks = clew_ids_new();
    for (guint32 rank = 0; rank < count_ranks(run); rank++)
        if (run->reports->ranks[rank].report.state != CLEW_REPLAY_HALTED)
            clew_ids_add(ranks, rank);
    return ranks;
}

static GArray *list_dying(const Run *run) {
    GArray *ranks = clew_ids_new();
    for (guint32 rank = 0; rank < count_ranks(run); rank++) {
        const ClewRankReport *report = &run->reports->ranks[rank].report;
        if (report->occasion != CLEW_AT_CALL || g_str_equal(report->call, "MPI_Abort"))
            clew_ids_add(ranks, rank);
    }
    return ranks;
}

static void start_gdb(Run *run, char **commands) {
    run->debugger =
        clew_debugger_start(run->teller, run->reports, run->chosen, commands, run->wish->input);
}

/* Takes over `of_interest`. */
static void stop_at(Run *run, Phase phase, GArray *of_interest) {
    const ClewReplay *wish = run->wish;
    run->phase = phase;
    g_clear_pointer(&run->chosen, g_array_unref);
    run->chosen = wish->chosen && phase == HALTED ? g_array_copy((GArray *)wish->chosen)
                                                  : g_array_ref(of_interest);
    g_array_unref(of_interest);
    if (wish->gdb_commands || (wish->wants_gdb && !run->teller->as_json))
        start_gdb(run, wish->gdb_commands);
}

static void note_arrivals(Run *run) {
    const ClewReplay *wish = run->wish;
    g_autoptr(GArray) halted = clew_reports_list(run->reports, CLEW_REPLAY_HALTED);
    if (halted->len != run->n_halted)
        clew_tell_progress(run->teller, run->n_halted = halted->len, count_ranks(run));
    if (halted->len < count_ranks(run))
        return;
    tell_ranks(run, CLEW_REST_FILE);
    clew_tell_halted(run->teller, run->reports, !wish->core);
    g_autoptr(GArray) dying = list_dying(run);
    stop_at(run, HALTED,
            g_array_copy(wish->core   ? (GArray *)wish->core
                         : dying->len ? dying
                                      : halted));
}

/* A long computation looks the same as a rank that is stuck, so this only says where they are. */
static void mention_quiet(Run *run) {
    if (!run->last_change || run->n_halted == 0 ||
        g_get_monotonic_time() - run->last_change < QUIET_SECONDS * G_TIME_SPAN_SECOND)
        return;
    g_autoptr(GArray) ranks = list_unhalted(run);
    run->last_change = 0;
    tell_whereabouts(run, "note", "still waiting for these ranks", ranks);
}

static void watch_ranks(Run *run) {
    if (!clew_reports_update(run->reports)) {
        if (run->phase == ARRIVING)
            mention_quiet(run);
        return;
    }
    run->last_change = g_get_monotonic_time();
    g_autoptr(GArray) departed = clew_reports_list(run->reports, CLEW_REPLAY_DEPARTED);
    if (departed->len > 0) {
        clew_tell_departed(run->teller, run->reports, departed);
        stop_at(run, DEPARTED, g_steal_pointer(&departed));
    } else if (run->phase == ARRIVING) {
        note_arrivals(run);
    }
}

static void resume(Run *run) {
    if (run->phase != HALTED) {
        clew_tell(run->teller, "error", "only ranks that have halted at the cut can be continued");
        return;
    }
    run->phase = RUNNING;
    clew_tell_continued(run->teller);
    tell_ranks(run, CLEW_CONTINUE_FILE);
}

static GArray *read_ranks(const Run *run, const char *text) {
    GArray *ranks = clew_parse_ranks(text, count_ranks(run));
    if (!ranks)
        clew_tell(run->teller, "error", "'%s' is no set of ranks from 0 to %u, such as 0,2..3",
                  text, count_ranks(run) - 1);
    return ranks;
}

static void show_stacks(Run *run, char *argument) {
    g_autoptr(GArray) ranks = read_ranks(run, *argument ? argument : "all");
    if (ranks)
        clew_tell_stacks(run->teller, run->reports, ranks);
}

static void choose_ranks(Run *run, char *argument) {
    GArray *ranks = read_ranks(run, argument);
    if (ranks) {
        g_array_unref(run->chosen);
        run->chosen = ranks;
    }
}

static void ask_gdb(Run *run, char *argument) {
    if (*argument || !run->teller->as_json)
        start_gdb(run, *argument ? (char *[]){argument, NULL} : NULL);
    else
        clew_tell(run->teller, "error", "name a command for gdb");
}

static void obey(Run *run, char *line) {
    static const struct {
        const char *name;
        void (*act)(Run *run, char *argument);
    } inquiries[] = {{"stack", show_stacks}, {"ranks", choose_ranks}, {"gdb", ask_gdb}};
    char *argument = line + strcspn(line, " \t");
    g_autofree char *word = g_strndup(line, (gsize)(argument - line));
    for (gsize i = 0; run->phase != RUNNING && i < G_N_ELEMENTS(inquiries); i++) {
        if (g_str_equal(word, inquiries[i].name)) {
            inquiries[i].act(run, g_strchug(argument));
            return;
        }
    }
    if (g_strv_contains((const char *[]){"continue", "c", NULL}, line))
        resume(run);
    else if (g_strv_contains((const char *[]){"end", "quit", "q", NULL}, line))
        run->was_ended = TRUE;
    else if (*line)
        clew_tell(run->teller, "error", "the commands are %s",
                  run->phase == RUNNING
                      ? "over, but for end"
                      : "continue, end, stack [RANKS], ranks RANKS and gdb [COMMAND]");
}

/* A byte at a time, because what follows the line may be for gdb. */
static char *read_line(Run *run) {
    struct pollfd input = {run->wish->input, POLLIN};
    while (run->has_input && poll(&input, 1, 0) > 0) {
        char byte = '\n';
        run->has_input = read(input.fd, &byte, 1) == 1;
        if (byte == '\n') {
            char *line = g_strstrip(g_strdup(run->typed->str));
            g_string_truncate(run->typed, 0);
            run->has_prompted = FALSE;
            return line;
        }
        g_string_append_c(run->typed, byte);
    }
    return NULL;
}

static gboolean takes_commands(const Run *run) {
    const ClewReplay *wish = run->wish;
    if (!run->has_input || (wish->continues && run->phase == HALTED))
        return FALSE;
    if (run->teller->as_json)
        return TRUE;
    if (run->phase == RUNNING || (run->phase == DEPARTED && !wish->wants_gdb))
        return FALSE;
    return !wish->gdb_commands || isatty(wish->input);
}

static void prompt(Run *run) {
    if (!run->has_prompted && !run->teller->as_json && isatty(run->wish->input))
        fputs(run->phase == HALTED ? "continue, end, stack or gdb? " : "end, stack or gdb? ",
              stderr);
    run->has_prompted = TRUE;
}

/* Where nobody says otherwise, a run that died in its recording is left to do so again. */
static void decide_alone(Run *run) {
    const ClewReplay *wish = run->wish;
    g_autoptr(GArray) dying = list_dying(run);
    gboolean dies = !wish->core && !wish->wants_gdb && (wish->plan->has_died || dying->len > 0);
    if (run->phase == HALTED && (wish->continues || (dies && wish->input < 0)))
        resume(run);
    else if (run->phase != RUNNING)
        run->was_ended = TRUE;
}

static int watch(gpointer data) {
    Run *run = data;
    if (run->phase == ARRIVING || run->phase == RUNNING)
        watch_ranks(run);
    if (run->debugger && !clew_debugger_step(run->debugger))
        g_clear_pointer(&run->debugger, clew_debugger_free);
    while (run->phase != ARRIVING && !run->debugger && !run->was_ended) {
        if (!takes_commands(run)) {
            decide_alone(run);
            break;
        }
        prompt(run);
        g_autofree char *line = read_line(run);
        if (!line)
            break;
        obey(run, line);
    }
    if (run->was_ended)
        tell_ranks(run, CLEW_END_FILE);
    return run->was_ended ? STOP : 0;
}

/* A fault that the trace lacks shows only now that the rank has not survived it. */
static gboolean tell_faults(const Run *run, const GArray *behind) {
    g_autoptr(GArray) faulty = clew_ids_new();
    for (guint i = 0; i < behind->len; i++) {
        const ClewRankReport *report = &run->reports->ranks[clew_ids_get(behind, i)].report;
        if (report->signal || report->state == CLEW_REPLAY_DEPARTED)
            clew_ids_add(faulty, clew_ids_get(behind, i));
    }
    if (faulty->len > 0)
        clew_tell_departed(run->teller, run->reports, faulty);
    return faulty->len > 0;
}

/* A run that was cut short in its recording takes its other ranks with it wherever they are. */
static gboolean tell_shortfall(const Run *run, const GArray *behind, int status) {
    g_autoptr(GArray) owing = clew_reports_list_behind(run->reports);
    gboolean misses_breakpoint = run->phase == ARRIVING && run->wish->core;
    if (tell_faults(run, owing))
        return TRUE;
    if (!misses_breakpoint && (owing->len == 0 || (status && !run->wish->plan->has_finished)))
        return FALSE;
    g_autofree char *lead = g_strdup_printf("the run ended early, with status %d", status);
    tell_whereabouts(run, "error", lead, behind);
    return TRUE;
}

static const char *conclude(const Run *run, int *status) {
    clew_reports_update(run->reports);
    g_autoptr(GArray) absent = clew_reports_list(run->reports, CLEW_REPLAY_ABSENT);
    g_autoptr(GArray) behind =
        run->phase == ARRIVING ? list_unhalted(run) : clew_reports_list_behind(run->reports);
    if (run->was_ended || run->phase == DEPARTED) {
        *status = run->phase == DEPARTED ? CLEW_EXIT_FAILED : CLEW_EXIT_FINE;
        return run->phase == DEPARTED ? "departed" : "ended";
    }
    if (*status == CLEW_SIGNAL_STATUS + SIGINT || *status == CLEW_SIGNAL_STATUS + SIGTERM)
        return "interrupted";
    if (*status == CLEW_EXIT_TIMED_OUT) {
        if (behind->len > 0 && run->phase != HALTED)
            tell_whereabouts(run, "note", "these ranks had not got to their places", behind);
        return "timeout";
    }
    if (absent->len == count_ranks(run)) {
        clew_tell(
            run->teller, "error",
            "nothing was replayed: no process got through MPI_Init with Clew's library loaded");
        *status = CLEW_EXIT_BAD_INPUT;
        return "failed";
    }
    if (!tell_shortfall(run, behind, *status))
        return "exited";
    *status = CLEW_EXIT_FAILED;
    return "departed";
}

int clew_replay_run(const ClewReplay *replay, ClewLaunch launch) {
    g_autoptr(ClewReports) reports = clew_reports_new(replay->plan, replay->folder);
    g_autoptr(GString) typed = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    Run run = {replay,         &replay->teller,
               reports,        replay->halts ? ARRIVING : RUNNING,
               .typed = typed, .has_input = replay->input >= 0};
    int status;
    launch.watch = watch;
    launch.data = &run;
    if (!clew_launch(&launch, &status, &error))
        return clew_tell_failure(run.teller, error);
    g_clear_pointer(&run.debugger, clew_debugger_free);
    g_clear_pointer(&run.chosen, g_array_unref);
    const char *reason = conclude(&run, &status);
    clew_tell_finished(run.teller, reason, status);
    return status;
}
