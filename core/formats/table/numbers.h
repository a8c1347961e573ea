/* Reads the numbers of one table. Whether 1,024 has a decimal mark shows only in other cells, so a
 * doubtful cell is read the likelier way and checked against the whole table at the end. */
#pragma once

#include "base/value.h"
#include "formats/table/csv.h"

typedef enum { CLEW_CELL_WHOLE, CLEW_CELL_SECONDS, CLEW_CELL_ANY } ClewCellKind;

typedef struct {
    guint64 line; /* 0 while there is no such cell */
    ClewQuark column;
    ClewQuark text;
} ClewDoubt;

/* Arrays go by decimal mark: the point, then the comma. Zeroed at first. */
typedef struct {
    guint64 proven_at[2];       /* a line that can be read only with this mark */
    ClewDoubt unless_denied[2]; /* wrong if the other mark is proven */
    ClewDoubt needs_proof[2];   /* wrong, too, if this one is not */
} ClewTableNumbers;

/* Returns nil for text that is no number. */
ClewValue clew_table_number(ClewTableNumbers *numbers, const ClewCsv *csv, const char *text,
                            ClewQuark column, ClewCellKind kind);

/* Takes over the notes on a later part of the table, whose lines count from `line_before`. */
void clew_table_numbers_merge(ClewTableNumbers *numbers, const ClewTableNumbers *later,
                              guint64 line_before);

gboolean clew_table_numbers_check(const ClewTableNumbers *numbers, const char *path,
                                  GError **error);
