/* The checks that `clew record` makes by itself. */
#pragma once

#include <glib.h>

/* For a run that did not end well: prints its errors to standard error. */
void clew_diagnose_bundle(const char *bundle);

typedef struct {
    const char *bundle;
    gint64 next_look; /* monotonic */
} ClewVigil;

/* A ClewLaunch's `watch`, with a ClewVigil. It ends the run at a certain deadlock. */
int clew_watch_for_deadlock(gpointer vigil);
