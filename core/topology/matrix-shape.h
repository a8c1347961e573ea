/* Finds where the values of a matrix lie among its titles and labels. A matrix is square, and its
 * diagonal is empty, zero or else the extreme of each row. Labels are names, or count up from 0
 * or 1; after a corner without a number they may be any distinct whole numbers. */
#pragma once

#include "topology/matrix-rows.h"
#include "topology/topology.h"

/* The cells of a row or column, seen as labels. */
typedef struct {
    guint n;
    guint n_texts;
    guint first;     /* what they count from */
    gboolean counts; /* as 0, 1, 2, or as R's V1, V2, V3 */
} ClewLabels;

typedef struct {
    ClewMatrixRows start; /* after the titles */
    guint n;
    gboolean has_header;
    gboolean has_row_labels;
    ClewLabels above, beside;
    const char *doubt; /* how else it could have been meant, or NULL */
} ClewMatrixShape;

gboolean clew_matrix_find_shape(const ClewMatrixRows *text, ClewMetric metric,
                                ClewMatrixShape *shape, GError **error);
