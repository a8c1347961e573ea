/* Column headers that tell how to sort, for rows that are sorted on another thread. */
#pragma once

#include <gtk/gtk.h>

/* A column whose `id` is 0 stands for no sorting. */
void clew_column_make_sortable(GtkColumnViewColumn *column, guint id);

/* The id of the column that the view is sorted by, or 0. */
guint clew_column_view_get_order(GtkColumnView *view, gboolean *descends);
