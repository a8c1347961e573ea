/* Builds programs with the wrappers and runs them, through a shell. */
#pragma once

#include "asking.h"

/* Calls test_init(), and puts Clew's programs on the path. $HERE is this folder in the checkout,
 * and $EXAMPLES the built examples. */
void building_init(int *argc, char ***argv);

TestResult shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Expects success, and returns standard output. */
char *output_of(const char *format, ...) G_GNUC_PRINTF(1, 2);
#define run(...) g_free(output_of(__VA_ARGS__))

/* Records a program into run.clew, whatever its status, and opens that. */
ClewHistory *record_run(int n_ranks, const char *program);

/* Skips the test, and returns TRUE, unless all of the blank-separated programs are installed. */
gboolean skips_without(const char *programs);
