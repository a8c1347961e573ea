/* A process that removes a folder once Clew is done with it, or has been killed. */
#pragma once

#include <glib.h>

/* Returns the descriptor by which it is held back, or -1. */
int clew_janitor_start(const char *folder, GError **error);

/* Returns once the janitor has done its work. */
void clew_janitor_finish(int janitor);
