/* The commands that a wrapper runs. Each is an array of words that ends in NULL. */
#pragma once

#include "wrapper.h"

/* What the user asked of MPI's wrapper, without and with instrumentation. */
GStrv clew_plain_command(const ClewWrapper *wrapper);
GStrv clew_instrumenting_command(const ClewWrapper *wrapper);

/* Runs it, or under -show prints it. Returns its status as a shell would give it. Unless `messages`
 * is NULL, standard error goes there. */
int clew_run_stage(const ClewWrapper *wrapper, char **command, char **messages);

/* Whether a failure would be followed by a plain compile, until which its messages are held. */
gboolean clew_may_fall_back(const ClewWrapper *wrapper);

/* "clew-cc: ..." on standard error. */
void clew_wrapper_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
