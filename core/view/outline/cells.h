/* What the cells of a listed outline hold and say. */
#pragma once

#include "view/outline/outline.h"

/* The column in which a group has the number of its members. No attribute can have its name. */
ClewQuark clew_count_column(void);

/* What the window calls a column: `pid` is "rank". */
const char *clew_column_title(const ClewTable *table, ClewQuark column);

/* NULL for a column that is not the table's. */
const ClewTotalRule *clew_outline_rule(const ClewOutline *outline, ClewQuark column);

/* "rank 3" for a node or a heading. A member of a group says which step it is from. */
char *clew_outline_label(const ClewOutline *outline, guint32 row);

/* What stands dimly beside the label, such as the row's place in the code; or NULL. */
char *clew_outline_note(const ClewOutline *outline, guint32 row, gboolean is_brief);

ClewValue clew_outline_value(const ClewOutline *outline, guint32 row, ClewQuark column);

/* The value in its unit. A group's total that is no sum says so: "max 3.20 ms". */
char *clew_outline_cell(const ClewOutline *outline, guint32 row, ClewQuark column);

/* Where the cell's text has its decimal point, or would have it, and where its unit begins. Returns
 * FALSE if the text is no number. */
gboolean clew_cell_split(const char *text, gsize *point, gsize *unit);

/* A heading's total against the largest of an outermost group, from 0 to 1; else 0. */
double clew_outline_share(const ClewOutline *outline, guint32 row, ClewQuark column);

/* Some rows under a header, as tab-separated text with every value in full. */
char *clew_outline_text(const ClewOutline *outline, const GArray *rows);
