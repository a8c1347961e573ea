/* The rows of an outline as a list, of which one is the selection and more may be marked for
 * copying. A row has an object only while it is on the screen. Emits "chosen" (row) when the user
 * selects one. */
#pragma once

#include <gtk/gtk.h>

#define CLEW_TYPE_ROWS (clew_rows_get_type())

G_DECLARE_FINAL_TYPE(ClewRows, clew_rows, CLEW, ROWS, GObject)

/* Shares the array. The list hears only of a change in length, which spares it making all its
 * widgets anew; the caller redraws them, and selects a row again. */
void clew_rows_replace(ClewRows *self, GArray *rows);

/* These return CLEW_NONE where there is none. */
guint32 clew_rows_get(ClewRows *self, guint position);
guint clew_rows_get_selected(ClewRows *self);
guint clew_rows_find(ClewRows *self, guint32 row);

/* Leaves no other row marked. */
void clew_rows_select(ClewRows *self, guint32 row);
GArray *clew_rows_list_marked(ClewRows *self);

/* An item of the list stands for whichever row is there. */
guint clew_position_of_item(gpointer item);
