/* Runs a replay: watches the ranks' reports, and takes commands while they are halted. */
#pragma once

#include "replaying/output.h"
#include "running/launch.h"

typedef struct {
    const ClewPlan *plan;
    const char *folder; /* which holds the plan */
    ClewTeller teller;
    int input; /* for commands and for gdb, or -1 */
    gboolean halts;
    const GArray *core;   /* NULL without a breakpoint */
    const GArray *chosen; /* the ranks for gdb; NULL for those of most interest */
    gboolean wants_gdb;
    char **gdb_commands;
    gboolean continues; /* without being told */
} ClewReplay;

/* Returns the exit status. It sets the launch's watch. */
int clew_replay_run(const ClewReplay *replay, ClewLaunch launch);
