/* The rows of an outline as a list, with one of them selected. A row has an object only while it
 * is on the screen. Emits "chosen" (row) when the user selects one. */
#pragma once

#include <gtk/gtk.h>

#define CLEW_TYPE_ROWS (clew_rows_get_type())

G_DECLARE_FINAL_TYPE(ClewRows, clew_rows, CLEW, ROWS, GObject)

/* Takes over the array, and tells the list only of the stretch that differs. */
void clew_rows_replace(ClewRows *self, GArray *rows);

/* These return CLEW_NONE where there is none. */
guint32 clew_rows_get(ClewRows *self, guint position);
guint clew_rows_get_selected(ClewRows *self);

void clew_rows_select(ClewRows *self, guint32 row);

/* The row that an item of the list stands for. */
guint32 clew_row_of_item(gpointer item);
