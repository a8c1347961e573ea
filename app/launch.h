/* Runs a launcher to its end, and leaves none of its processes behind. */
#pragma once

#include <glib.h>

enum { CLEW_EXIT_TIMED_OUT = 124 };

/* `timeout` is in seconds, 0 for none. `status` is as a shell would give it. */
gboolean clew_launch(char **command, char **environment, double timeout, int *status,
                     GError **error);
