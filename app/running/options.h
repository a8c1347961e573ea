/* The options of the commands that run an MPI program. */
#pragma once

#include "common/command.h"

typedef struct {
    double timeout;
    char *mpi; /* or NULL */
} ClewLaunchOptions;

#define CLEW_TIMEOUT_OPTION(options)                                                               \
    {                                                                                              \
        "timeout", 0, 0, G_OPTION_ARG_DOUBLE, &(options).timeout,                                  \
            "End the run after this long, with status 124", "SECONDS"                              \
    }

#define CLEW_MPI_OPTION(options)                                                                   \
    {                                                                                              \
        "mpi", 0, 0, G_OPTION_ARG_STRING, &(options).mpi,                                          \
            "The MPI of a program that loads it late, as Python does", "mpich|openmpi"             \
    }

/* On a fault it has printed the message. */
gboolean clew_launch_options_check(const ClewLaunchOptions *options, const ClewCommand *command);
