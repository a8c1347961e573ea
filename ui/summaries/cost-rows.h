/* The rows of a ClewCostTable as a list model, whose items are made as they are asked for. */
#pragma once

#include "view/profile/cost-table.h"

#include <gtk/gtk.h>

#define CLEW_TYPE_COST_ROW (clew_cost_row_get_type())
G_DECLARE_FINAL_TYPE(ClewCostRow, clew_cost_row, CLEW, COST_ROW, GObject)

struct _ClewCostRow {
    GObject parent;
    ClewCostTable *table;
    guint index;
};

/* Its items are GtkTreeListRow, and theirs ClewCostRow. */
GtkTreeListModel *clew_cost_rows_new(const ClewCostTable *table);
