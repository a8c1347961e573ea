/* Writes CSV. Each cell is followed by a comma, and the end of the row replaces the last one. */
#pragma once

#include "base/value.h"

/* Text stays text in a spreadsheet. `text` may be NULL. */
void clew_csv_add_text(GString *out, const char *text);

/* Nil is an empty cell. Nodes, sets and lists are text as the language prints them. */
void clew_csv_add_value(GString *out, ClewValue value);

/* The same for a value of one of a history's fields, or of a negative role. */
void clew_csv_add_field(GString *out, int field, ClewValue value);

void clew_csv_end_row(GString *out);
