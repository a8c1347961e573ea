/* The command line: picks the subcommand. */
#include "base/text.h"
#include "command.h"
#include "progress-line.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const ClewCommand *const commands[] = {
    &clew_record_command, &clew_gather_command, &clew_info_command,     &clew_check_command,
    &clew_infer_command,  &clew_diff_command,   &clew_query_command,    &clew_open_command,
    &clew_replay_command, &clew_export_command, &clew_topology_command, &clew_config_command,
};

static void print_usage(FILE *out) {
    fputs("Clew finds where the communication of an MPI run differs from what you meant.\n\n"
          "Usage: clew COMMAND [ARGUMENTS]\n\n",
          out);
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'clew COMMAND --help' gives its options and an example.\n", out);
}

static int refuse_command(const char *name) {
    ClewSuggestion suggestion = {.wanted = name};
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        clew_suggestion_offer(&suggestion, commands[i]->name);
    g_autofree char *hint = clew_suggestion_format(&suggestion);
    fprintf(stderr, "clew: unknown command '%s'%s\n", name, *hint ? hint : "; see 'clew --help'");
    return CLEW_EXIT_BAD_INPUT;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return CLEW_EXIT_BAD_INPUT;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(argv[1], commands[i]->name))
            return commands[i]->run(argc - 1, argv + 1);
    if (g_str_equal(argv[1], "--version"))
        puts("clew " CLEW_VERSION);
    else if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]))
        print_usage(stdout);
    else
        return refuse_command(argv[1]);
    return CLEW_EXIT_FINE;
}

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
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, explain_fatal_error, NULL);
    int status = dispatch(argc, argv);
    clew_progress_line_clear();
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("clew: cannot write the output");
        return CLEW_EXIT_BAD_INPUT;
    }
    return status;
}
