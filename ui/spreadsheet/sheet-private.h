/* What the parts of the sheet share. */
#pragma once

#include "spreadsheet/cell.h"
#include "spreadsheet/rows.h"
#include "spreadsheet/sheet-view.h"

struct _ClewSheetView {
    ClewPane parent;
    GtkColumnView *view;
    ClewRows *rows;
    GtkEditable *filter;
    GtkWidget *ungroup_button;
    GtkMenuButton *group_button;
    GtkMenuButton *columns_button;
    GtkScrollbar *sideways;
    GtkSpinner *spinner;

    ClewOutline *outline; /* what the user has chosen, or NULL; the rows may lag behind it */
    ClewCellContext context;
    GHashTable *widths;       /* by a column's quark: the width that the user gave it */
    ClewStatement *partition; /* the latest that the rows were grouped by */
    GSimpleActionGroup *column_actions;
    ClewWorker *worker;
    gboolean is_stale; /* a listing is queued that has not yet copied the outline */
    gboolean scrolls_when_listed;
    gboolean is_regrouping; /* the groups are new, and the selection is older */
    gboolean is_arranging;  /* the columns change because of a listing, not of the user */
    gboolean is_choosing_heading;
    ClewQuark wanted_column; /* to scroll to once it is listed */
    guint frames_to_settle;  /* until the list knows where the current row lies */
    guint sideways_update;   /* an idle source */
};

/* Brings the rows up to date with the outline: at once if its tree is small. */
void clew_sheet_view_list_rows(ClewSheetView *self);

/* The same, and keeps the selection in view. */
void clew_sheet_view_rearrange(ClewSheetView *self);
void clew_sheet_view_mark(ClewSheetView *self, guint32 row, ClewQuark column);
void clew_sheet_view_copy_rows(ClewSheetView *self);

static inline GtkWidget *clew_sheet_view_get_list(ClewSheetView *self) {
    return gtk_widget_get_last_child(GTK_WIDGET(self->view));
}

void clew_sheet_columns_install_actions(GtkWidgetClass *class);
void clew_sheet_columns_init(ClewSheetView *self);

/* Follows the listed outline. Columns only grow, unless they are `new`. */
void clew_sheet_columns_update(ClewSheetView *self, gboolean are_new);

/* The first is that of the labels. NULL after the last. */
GtkColumnViewColumn *clew_sheet_column_at(ClewSheetView *self, guint position);

/* CLEW_NONE if it does not show. */
guint clew_sheet_column_position(ClewSheetView *self, ClewQuark name);

/* Adds the items that sort by a column, filter by it and hide it. */
void clew_sheet_columns_add_items(ClewSheetView *self, GMenu *menu, ClewQuark column);

void clew_sheet_groups_install_actions(GtkWidgetClass *class);
void clew_sheet_groups_init(ClewSheetView *self);
void clew_sheet_groups_follow_partition(ClewSheetView *self);
void clew_sheet_groups_update(ClewSheetView *self);

void clew_sheet_scrolling_init(ClewSheetView *self);
void clew_sheet_scrolling_update(ClewSheetView *self);
void clew_sheet_scroll_to_current(ClewSheetView *self);

/* Goes to the top if the view lies past the rows that will be left. The list then keeps its row
 * widgets, which it would make anew if their rows were removed. */
void clew_sheet_scroll_within(ClewSheetView *self, guint n_rows);
void clew_sheet_scroll_to_column(ClewSheetView *self, ClewQuark name);

void clew_sheet_save(ClewPane *pane, json_object *view);
void clew_sheet_restore(ClewPane *pane, json_object *view);
