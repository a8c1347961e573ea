/* Who sent how much to whom. Past a few hundred ranks, neighbouring ones share a row and column. */
#pragma once

#include "history/time-range.h"
#include "plot/drawing.h"
#include "view/search.h"
#include "view/table.h"

typedef enum { CLEW_BY_MESSAGES, CLEW_BY_BYTES, CLEW_BY_WAIT, CLEW_N_MEASURES } ClewMeasure;

/* The messages with an end at or below a node and in a range. */
typedef struct {
    const ClewHistory *history;
    ClewMeasure measure;
    const ClewTable *table; /* NULL for all events */
    guint32 node;
    ClewQuark column; /* whose colours to share if it measures the same; else the first that does */
    const ClewTimeRange *range; /* these two may be NULL */
    const ClewSearch *search;
} ClewMatrixQuery;

typedef struct {
    ClewMeasure measure;
    guint32 first; /* rank; of many, only the stretch that the messages touch is kept */
    guint32 n_procs;
    guint32 bin; /* ranks in a row or column */
    guint32 side;
    double *cells;       /* by sender and then receiver */
    ClewEvent *heaviest; /* by cell: the end that adds the most to it, the first among equals */
    guint64 *found;      /* a bit for each cell with a find; NULL without a search */
    ClewScale scale;
    double least; /* of the cells that are not empty */
    double most;
    guint n_filled;
} ClewMatrix;

ClewMatrix *clew_matrix_new(const ClewMatrixQuery *query);
void clew_matrix_free(ClewMatrix *matrix);

ClewColour clew_matrix_colour(const ClewMatrix *matrix, guint32 cell);

/* The cell of the message that a row is an end of. Both may be CLEW_NONE. */
guint32 clew_matrix_cell_of(const ClewMatrix *matrix, const ClewHistory *history, ClewEvent row);

/* Frames the cell `selected`, which may be CLEW_NONE. A target's subject is the index of a cell. */
void clew_matrix_draw(const ClewMatrix *matrix, guint32 selected, ClewDrawing *drawing);
char *clew_matrix_describe(const ClewMatrix *matrix, guint32 cell);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewMatrix, clew_matrix_free)
