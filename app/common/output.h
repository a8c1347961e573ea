/* How results and errors are printed. */
#pragma once

#include "base/exchange.h"

#include <json.h>
#include <stdio.h>

/* NULL but in `clew-mpi`, where only the first process's output is seen. */
extern ClewExchange *clew_program_exchange;

/* To standard error, once the other processes know. Returns CLEW_EXIT_BAD_INPUT. */
int clew_print_error(const GError *error);

/* From now on, an error is also an object on standard output. */
void clew_print_errors_as_json(gboolean as_json);

/* On one line. */
void clew_print_json_line(json_object *object);

/* These take over the result. Its JSON is indented. */
void clew_print_json_result(json_object *result);
void clew_print_text_result(char *result);

void clew_print_findings(FILE *out, const GPtrArray *findings);

gboolean clew_wants_colour(FILE *out);

/* Returns `status`, unless the output could not be written. */
int clew_finish_output(int status);
