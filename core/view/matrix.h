/* Who sent how much to whom. Past a few hundred ranks, neighbouring ones share a row and column. */
#pragma once

#include "plot/drawing.h"
#include "tree/tree.h"

typedef enum { CLEW_BY_MESSAGES, CLEW_BY_BYTES, CLEW_BY_WAIT, CLEW_N_MEASURES } ClewMeasure;

typedef struct {
    ClewMeasure measure;
    guint32 first; /* rank; of many, only the stretch that the node touches is kept */
    guint32 n_procs;
    guint32 bin; /* ranks in a row or column */
    guint32 side;
    double *cells; /* by sender and then receiver */
} ClewMatrix;

/* Of the messages with an end at or below a node, or of all if `tree` is NULL. */
ClewMatrix *clew_matrix_new(const ClewHistory *history, const ClewTree *tree, guint32 node,
                            ClewMeasure measure);
void clew_matrix_free(ClewMatrix *matrix);

/* A target's subject is the index of a cell. */
void clew_matrix_draw(const ClewMatrix *matrix, ClewDrawing *drawing);
char *clew_matrix_describe(const ClewMatrix *matrix, guint32 cell);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewMatrix, clew_matrix_free)
