/* One cell of the sheet. A list binds many more than it shows, so a cell looks nothing up until it
 * is drawn. */
#pragma once

#include "view/outline.h"

#include <gtk/gtk.h>

#define CLEW_TYPE_CELL (clew_cell_get_type())

G_DECLARE_FINAL_TYPE(ClewCell, clew_cell, CLEW, CELL, GtkWidget)

/* What all cells of a sheet look at. */
typedef struct {
    ClewOutline *outline; /* as it was last listed, or NULL */
    guint32 row;          /* of the current cell */
    ClewQuark column;
} ClewCellContext;

/* Column 0 is that of the nodes' names. */
GtkListItemFactory *clew_cell_factory_new(const ClewCellContext *context, ClewQuark column);

guint32 clew_cell_get_row(ClewCell *self);
ClewQuark clew_cell_get_column(ClewCell *self);
gboolean clew_cell_has_expander_at(ClewCell *self, double x);

/* Redraws every cell within a widget. */
void clew_cell_refresh_all(GtkWidget *widget);

/* How far in a row's label begins. */
int clew_cell_text_start(const ClewOutline *outline, guint32 row);
