/* The options of the commands that run an MPI program. */
#pragma once

#include "common/command.h"

typedef struct {
    char *timeout_text; /* as typed, or NULL */
    double timeout;     /* seconds, once it is checked */
    char *mpi;          /* or NULL */
} ClewLaunchOptions;

#define CLEW_TIMEOUT_OPTION(options)                                                               \
    {                                                                                              \
        "timeout", 0, 0, G_OPTION_ARG_STRING, &(options).timeout_text,                             \
            "End the run after this long, such as 90 or 5m, with status 124", "SECONDS"            \
    }

#define CLEW_MPI_OPTION(options, help)                                                             \
    { "mpi", 0, 0, G_OPTION_ARG_STRING, &(options).mpi, help, "mpich|openmpi" }

/* On a fault it has printed the message. */
gboolean clew_launch_options_check(ClewLaunchOptions *options, const ClewCommand *command);

/* What follows `--`, or NULL. It is taken off `argc`. */
char **clew_set_command_aside(int *argc, char **argv);

void clew_launch_options_clear(ClewLaunchOptions *options);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewLaunchOptions, clew_launch_options_clear)
