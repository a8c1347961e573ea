/* One cell of the sheet. A list binds many more than it shows, so a cell looks nothing up until it
 * is drawn. */
#pragma once

#include "view/outline/cells.h"

#include <gtk/gtk.h>

#define CLEW_TYPE_CELL (clew_cell_get_type())

G_DECLARE_FINAL_TYPE(ClewCell, clew_cell, CLEW, CELL, GtkWidget)

/* What all cells of a sheet look at. */
typedef struct {
    ClewOutline *outline; /* as it was last listed, or NULL */
    guint32 row;          /* of the current cell */
    ClewQuark column;
    GHashTable *tails; /* by column: where its numbers line up */
} ClewCellContext;

/* Column 0 is that of the nodes' names. */
GtkListItemFactory *clew_cell_factory_new(const ClewCellContext *context, ClewQuark column);

guint32 clew_cell_get_row(ClewCell *self);
ClewQuark clew_cell_get_column(ClewCell *self);
gboolean clew_cell_has_expander_at(ClewCell *self, double x);

/* Redraws every cell within a widget. */
void clew_cell_refresh_all(GtkWidget *widget);

/* These give widths in the font of `widget`. */
int clew_cell_measure_title(GtkWidget *widget, const char *title);

/* Also settles where the column's numbers line up. */
int clew_cell_measure_values(const ClewCellContext *context, GtkWidget *widget,
                             const ClewOutlineColumn *column);

/* Without their notes, and with them. */
typedef struct {
    int bare;
    int full;
} ClewLabelWidths;

ClewLabelWidths clew_cell_measure_labels(const ClewOutline *outline, GtkWidget *widget);
