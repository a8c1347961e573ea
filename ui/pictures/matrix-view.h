/* The communication matrix of the selected node and range. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_MATRIX_VIEW (clew_matrix_view_get_type())

G_DECLARE_FINAL_TYPE(ClewMatrixView, clew_matrix_view, CLEW, MATRIX_VIEW, ClewPane)
