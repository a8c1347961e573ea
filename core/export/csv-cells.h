/* Writes CSV. Each cell is followed by a comma, and the end of the row replaces the last one. */
#pragma once

#include "base/value.h"

/* Text stays text in a spreadsheet. `text` may be NULL. */
void clew_csv_add_text(GString *out, const char *text);

/* Nil is an empty cell. Nodes, sets and lists are text as the language prints them. */
void clew_csv_add_value(GString *out, ClewValue value);
void clew_csv_end_row(GString *out);
