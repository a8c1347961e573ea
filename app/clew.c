/* The command line. */
#include "commands/commands.h"
#include "common/progress-line.h"
#include "common/terminal.h"

#include <locale.h>
#include <string.h>
#include <unistd.h>

static const ClewCommand *const commands[] = {
    &clew_record_command,   &clew_gather_command, &clew_info_command,
    &clew_check_command,    &clew_stacks_command, &clew_profile_command,
    &clew_infer_command,    &clew_diff_command,   &clew_query_command,
    &clew_open_command,     &clew_replay_command, &clew_export_command,
    &clew_topology_command, &clew_config_command, NULL,
};

static const ClewCommand program = {
    "clew",
    "COMMAND [ARGUMENTS]",
    "Find where the communication of an MPI run differs from what you meant.",
    "Record a run and say what its messages should look like. Clew shows on which ranks, in which "
    "iteration and at which source line they differ. `clew COMMAND --help` gives a command's "
    "options and an example.",
    "clew record -o run.clew --timeout 60 -- mpiexec.mpich -n 4 ./program\n"
    "clew check run.clew\n"
    "clew open run.clew",
    .subcommands = commands,
};

/* GLib gives up on the first allocation that fails, in words meant for programmers. */
static void explain_fatal_error(const char *domain, GLogLevelFlags level, const char *message,
                                gpointer data) {
    if (!strstr(message, "failed to allocate")) {
        g_log_default_handler(domain, level, message, data);
        return;
    }
    clew_progress_line_clear();
    fflush(stdout);
    fputs("clew: out of memory: the trace, or what was asked of it, is too big for this machine or "
          "for the limits of this process\n",
          stderr);
    _exit(CLEW_EXIT_BAD_INPUT);
}

int main(int argc, char **argv) {
    /* Only the character set: numbers and messages are the same everywhere. */
    setlocale(LC_CTYPE, "");
    clew_terminal_guard();
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, explain_fatal_error, NULL);
    return clew_finish_output(clew_run_command(&program, argc, argv));
}
