/* Reads the cells of an event table's current row as the values of their columns. */
#pragma once

#include "formats/table/header.h"
#include "formats/table/numbers.h"

typedef struct {
    ClewCsv csv;
    ClewTableNumbers numbers;
    GArray *columns; /* ClewCsvColumn */
} ClewCells;

void clew_cells_clear(ClewCells *cells);

static inline ClewCsvColumn *clew_cells_column(const ClewCells *cells, guint index) {
    return &g_array_index(cells->columns, ClewCsvColumn, index);
}

static inline const char *clew_cells_text(const ClewCells *cells, guint index) {
    return clew_csv_cell(&cells->csv, index);
}

/* Sets an error that says what the cell must be, and returns FALSE. */
gboolean clew_cells_refuse(const ClewCells *cells, guint index, const char *expected,
                           GError **error);

gboolean clew_cells_read_whole(ClewCells *cells, guint index, gint64 max, gint64 *whole,
                               GError **error);
gboolean clew_cells_read_truth(ClewCells *cells, guint index, gint64 *truth, GError **error);

/* Of a column that holds a field, for an event with that type and position in its process. A cell
 * that is empty or says "missing" gives nil. */
gboolean clew_cells_read_field(ClewCells *cells, guint index, ClewType type, guint32 position,
                               ClewValue *value, GError **error);

/* The greatest number that a field takes as an integer, or a negative one if it takes none. */
gint64 clew_field_limit(int field);
