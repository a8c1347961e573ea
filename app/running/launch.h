/* Runs a launcher to its end, and leaves none of its processes behind. */
#pragma once

#include <glib.h>

enum { CLEW_EXIT_TIMED_OUT = 124, CLEW_WATCH_PERIOD = 100 * G_TIME_SPAN_MILLISECOND };

typedef struct {
    char **command;
    char **environment;   /* NULL for Clew's own */
    const char *folder;   /* NULL for the current one */
    double timeout;       /* seconds, 0 for none */
    gboolean keeps_input; /* standard input stays with Clew */
    /* If set, it is called each period, and must not block. A status other than 0 ends the run with
     * that status. */
    int (*watch)(gpointer data);
    void (*before_stop)(gpointer data); /* if set, it is called when Clew is about to end the run */
    gpointer data;
} ClewLaunch;

/* Runs the default main context meanwhile. `status` is as a shell would give it. */
gboolean clew_launch(const ClewLaunch *launch, int *status, GError **error);
