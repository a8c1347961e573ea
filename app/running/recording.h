/* Runs a command under the tracer, and finishes its bundle. */
#pragma once

#include "running/launch.h"

typedef struct {
    const char *bundle; /* it has its first manifest */
    ClewLaunch launch;  /* with the tracer in its environment, and no watch */
    gboolean stops_on_deadlock;
} ClewRecording;

/* Fails if the command cannot start. The bundle is removed if nothing was recorded. */
gboolean clew_record(const ClewRecording *recording, int *status, GError **error);
