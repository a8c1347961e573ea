/* Splits the text of a matrix into rows of cells. */
#pragma once

#include "formats/table/csv.h"

/* A place in the text of a matrix. */
typedef struct {
    ClewCsv csv;
    gboolean is_aligned; /* a run of delimiters counts as one */
} ClewMatrixRows;

/* The start of a text, with its delimiter. It is only a place, and needs no clearing. */
ClewMatrixRows clew_matrix_rows_of(const char *path, GBytes *text);

/* Goes on from where `place` stands, with cells of its own. */
ClewMatrixRows clew_matrix_rows_from(const ClewMatrixRows *place);
void clew_matrix_rows_clear(ClewMatrixRows *rows);

/* Skips comments. Returns FALSE at the end, or with `error` set. */
gboolean clew_matrix_next_row(ClewMatrixRows *rows, GError **error);

/* The cells up to the last one with text. */
guint clew_matrix_width(const ClewCsv *csv);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewMatrixRows, clew_matrix_rows_clear)
