/* The checks that `clew record` makes by itself. */
#pragma once

#include <glib.h>

/* For a run that did not end well: prints its errors to standard error. */
void clew_diagnose_bundle(const char *bundle);

/* Looks for a certain deadlock in a child process, so that a large bundle holds nothing up. */
typedef struct {
    const char *bundle;
    GPid child;        /* or 0 */
    int news;          /* the pipe from it */
    gint64 next_start; /* monotonic; a child that fails is replaced */
} ClewDeadlockWatch;

/* Call it now and then. It never blocks. */
gboolean clew_deadlock_watch_poll(ClewDeadlockWatch *watch);
void clew_deadlock_watch_clear(ClewDeadlockWatch *watch);

/* The child is `clew record` with this hidden option and the bundle. It runs until it is ended. */
#define CLEW_DEADLOCK_OPTION "look-for-deadlock"
int clew_look_for_deadlock(const char *bundle);
