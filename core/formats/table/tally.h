/* Tells whether an exported table still has all its rows. One cell of the column `clew:rows` says
 * how many there were. Sorting keeps that cell, and if its row is deleted, the heading tells. */
#pragma once

#include "formats/table/cells.h"

/* Zeroed at first. */
typedef struct {
    gboolean is_export;
    guint column;        /* CLEW_NONE if the table has no `clew:rows` */
    guint64 n_stated;    /* by all the tables that were joined */
    guint64 n_fact_rows; /* that hold no event */
    gboolean ends_in_row;
} ClewRowTally;

void clew_tally_init(ClewRowTally *tally, const GArray *columns);

/* What an export writes in the cell. */
char *clew_tally_text(guint64 n_rows);

/* Whether the file breaks off in the row that was just read, or that could not be. */
gboolean clew_tally_breaks_off(ClewRowTally *tally, const ClewCells *cells);

gboolean clew_tally_read(ClewRowTally *tally, const ClewCells *cells, GError **error);

/* How many rows are missing at least. The builder's rows are linked by now. */
guint64 clew_tally_count_missing(const ClewRowTally *tally, ClewBuilder *builder,
                                 gboolean has_gaps);
