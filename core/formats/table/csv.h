/* Splits CSV text into rows of cells, and says which text must be marked to stay text. */
#pragma once

#include <glib.h>

typedef struct {
    const char *path;
    const char *next;
    const char *end;
    char delimiter;
    guint64 line; /* where the current row starts, from 1 */
    guint64 next_line;
    guint n_cells;
    char *text; /* the row's cells, unquoted and trimmed, each ending in NUL */
    gsize text_capacity;
    gsize *starts;
    guint starts_capacity;
} ClewCsv;

void clew_csv_init(ClewCsv *csv, const char *path, const char *data, gsize size);
void clew_csv_clear(ClewCsv *csv);

/* Moves to the next row with any text. Returns FALSE at the end, or with `error` set, as for a row
 * that is not UTF-8. */
gboolean clew_csv_next_row(ClewCsv *csv, GError **error);

/* A cell that the row lacks is empty. */
static inline const char *clew_csv_cell(const ClewCsv *csv, guint column) {
    return column < csv->n_cells ? csv->text + csv->starts[column] : "";
}

/* Sets an error that starts with "path:line: " and returns FALSE. */
gboolean clew_csv_fail(const ClewCsv *csv, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Whether the cell is empty, or how R, pandas or a spreadsheet say that a value is missing. */
gboolean clew_csv_is_missing(const char *text);

/* Whether a spreadsheet or Clew would take the text for a formula, a number or nothing, or trim it.
 * Such text is written after an apostrophe. */
gboolean clew_csv_needs_guard(const char *text);

/* The text of a cell without that apostrophe. */
static inline const char *clew_csv_unguard(const char *cell) {
    return cell + (*cell == '\'' && clew_csv_needs_guard(cell + 1));
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewCsv, clew_csv_clear)
