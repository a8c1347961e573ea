/* Diagnostics as text and JSON, and the pieces of JSON that other results share with them. */
#pragma once

#include "base/diagnostic.h"
#include "history/history.h"

#include <json.h>

/* A heading, and the message indented under it. */
char *clew_diagnostic_text(const ClewDiagnostic *diagnostic);

/* The chief culprit's stack under a line that says whose it is, unless that would add nothing. */
void clew_diagnostic_append_stack(GString *out, const ClewDiagnostic *diagnostic,
                                  const char *indent);

/* Any of its stacks in that form. */
void clew_append_rank_stack(GString *out, const ClewRankStack *stack, const char *indent);

/* " in iteration 7, at heat.c:51", as far as it is known. `lead` stands for the " in ". */
void clew_diagnostic_append_place(GString *out, const ClewDiagnostic *diagnostic, const char *lead);

const char *clew_diagnostic_expected(const ClewDiagnostic *departure);

/* A line for each of the first few from index `from` on, and one for the rest. */
void clew_diagnostics_append_lines(GString *out, const GPtrArray *diagnostics, guint from,
                                   const char *indent);

/* An array of objects. `history` is the one that their events are in. */
json_object *clew_json_diagnostics(const GPtrArray *diagnostics, const ClewHistory *history);

/* The result of `clew check`. */
json_object *clew_diagnostics_json(const GPtrArray *findings);

/* NULL for `text` gives null. */
void clew_json_add_text(json_object *object, const char *key, const char *text);
void clew_json_add_int(json_object *object, const char *key, gint64 integer);

json_object *clew_json_scalar(ClewValue value);
json_object *clew_json_ids(const GArray *ids);
json_object *clew_json_event(const ClewHistory *history, ClewEvent row);
