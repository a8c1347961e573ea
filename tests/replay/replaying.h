/* What the tests of replay share. Each records into BUNDLE, and replays that. */
#pragma once

#include "recording.h"

/* The command, for a shell, that runs the image example on two ranks. */
char *launch_image(void);

/* As launch_command(), for one of this folder's programs. */
char *own_launch_command(Run run);

/* These return what the program printed. The first takes any command for a shell. */
char *record_launch(const char *launch, const char *options, int status);
char *record_own(Run run, int status);

/* These run `clew ARGUMENTS` and `clew replay BUNDLE ARGUMENTS` in a shell, after `prefix`, and
 * expect the status. */
TestResult run_clew(const char *prefix, const char *arguments, int status);
TestResult replay(const char *prefix, const char *arguments, int status);

/* The first event of this name in the output of --json, which must be all JSON. */
json_object *find_event(const char *output, const char *name);
const char *text_at(json_object *object, const char *key);

/* Where each rank has halted, such as "MPI_Recv MPI_Sendrecv+", with + for midway. */
char *list_halts(const char *output);

/* None of the halted or departed processes exists any more. */
void assert_all_gone(const char *output, const char *event_name);

gboolean skip_without_mpi(const char *mpi);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)
