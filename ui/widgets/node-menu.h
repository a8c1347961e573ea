/* What can be done with the selected node. Most items are statements for the action "win.run". */
#pragma once

#include "widgets/menus.h"
#include "widgets/pane.h"

GMenu *clew_node_menu_new(gpointer pane);
void clew_node_menu_pop_up(gpointer pane, GtkWidget *widget, double x, double y);

/* Adds the items that plot, group and remove a column, as it is on nodes of the kind of `node`. */
void clew_menu_add_column(GMenu *menu, const ClewTable *table, const ClewTableColumn *column,
                          guint32 node);
