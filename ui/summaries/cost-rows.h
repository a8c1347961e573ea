/* The rows of a ClewCostTable as a list model. GTK makes widgets for 200 rows however few are in
 * view, which would hold up the window, so a list starts short and grows as it is read. */
#pragma once

#include "view/profile/cost-table.h"

#include <gtk/gtk.h>

#define CLEW_TYPE_COST_ROW (clew_cost_row_get_type())
G_DECLARE_FINAL_TYPE(ClewCostRow, clew_cost_row, CLEW, COST_ROW, GObject)

struct _ClewCostRow {
    GObject parent;
    ClewCostTable *table;
    guint index; /* CLEW_NONE in the last of a row's parts, if it stands for those to come */
    guint n_more;
};

/* Its items are GtkTreeListRow, and theirs ClewCostRow. */
GtkTreeListModel *clew_cost_rows_new(const ClewCostTable *table);

/* For the tree's own model, or that of a row's parts. The second lists at least so many rows. */
guint clew_cost_rows_count(GListModel *rows);
void clew_cost_rows_grow(GListModel *rows, guint count);
