/* A program or a subcommand: what its help says, and how its command line is read. The man pages
 * and the shell's completion are made from that help. */
#pragma once

#include <glib.h>

enum { CLEW_EXIT_FINE = 0, CLEW_EXIT_FAILED = 1, CLEW_EXIT_BAD_INPUT = 2 };

#define CLEW_SPREAD_PROGRAM "clew-mpi"

typedef struct ClewCommand ClewCommand;

struct ClewCommand {
    const char *name; /* in full, as in "clew topology layout" */
    const char *operands;
    const char *summary;
    const char *details; /* a line for each paragraph */
    const char *example;
    int (*run)(int argc, char **argv);
    const ClewCommand *const *subcommands; /* in place of `run`; they end in NULL */
    gboolean runs_a_command; /* the options after its first operand are that command's */
};

#define CLEW_JSON_OPTION(flag, what)                                                               \
    { "json", 0, 0, G_OPTION_ARG_NONE, flag, "Print " what, NULL }

/* Runs the command, or the subcommand that argv[1] names. Returns the exit status. */
int clew_run_command(const ClewCommand *command, int argc, char **argv);

/* Leaves the operands in argv[1..]. `entries` may be NULL. On a fault it has printed the message,
 * and after --help or --version it does not return. */
gboolean clew_parse_options(const ClewCommand *command, const GOptionEntry *entries, int *argc,
                            char ***argv);

/* Prints to standard error and returns CLEW_EXIT_BAD_INPUT. */
int clew_refuse_usage(const ClewCommand *command, const char *format, ...) G_GNUC_PRINTF(2, 3);
