/* The commands that a wrapper runs. Each is an array of words that ends in NULL. */
#pragma once

#include "wrapper.h"

/* What the user asked of MPI's wrapper, without and with instrumentation. */
GStrv clew_plain_command(const ClewWrapper *wrapper);
/* Unless it is NULL, `words` takes the place of the user's. */
GStrv clew_instrumenting_command(const ClewWrapper *wrapper, char **words);

/* MPI's wrapper with just these words, and clew.h. */
GStrv clew_compiler_command(const ClewWrapper *wrapper, char **words);

/* Runs it, or under -show prints it. Returns its status as a shell would give it. Unless `messages`
 * is NULL, standard error goes there. */
int clew_run_stage(const ClewWrapper *wrapper, char **command, char **messages);

/* Whether a failure would be followed by a plain compile, until which its messages are held. */
gboolean clew_may_fall_back(const ClewWrapper *wrapper);

/* "clew-cc: ..." on standard error. */
void clew_wrapper_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The folders in which MPI's wrapper and its compiler look for headers, as options for libclang. */
GStrv clew_list_include_options(const ClewWrapper *wrapper);
