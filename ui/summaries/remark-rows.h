/* The rows of the overview's lists. */
#pragma once

#include "overview/remarks.h"
#include "widgets/toolkit.h"

/* The remark has to outlive its row. */
GtkWidget *clew_remark_row_new(const ClewRemark *remark);

/* NULL for the others, which follow. */
const ClewRemark *clew_remark_of_row(GtkListBoxRow *row);
GtkWidget *clew_busy_row_new(const char *text);

/* A bar of the parts of the time, with its legend. */
GtkWidget *clew_shares_row_new(const double shares[CLEW_N_SHARES]);
