/* What the sheet's rows and its columns share. */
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
    GtkMenuButton *columns_button;

    GtkSpinner *spinner;
    ClewOutline *outline; /* what the user has chosen, or NULL; the rows may lag behind it */
    ClewCellContext context;
    GHashTable *shown;        /* by a column's quark: whether it shows, if the user has said */
    ClewStatement *partition; /* the latest that the rows were grouped by */
    GSimpleActionGroup *column_actions;
    ClewWorker *worker;
    gboolean is_stale; /* a listing is queued that has not yet copied the outline */
    gboolean scrolls_when_listed;
};

/* Brings the rows up to date with the outline: at once if its tree is small. */
void clew_sheet_view_list_rows(ClewSheetView *self);
void clew_sheet_view_scroll_to_current(ClewSheetView *self);
void clew_sheet_view_copy_rows(ClewSheetView *self);

void clew_sheet_columns_install_actions(GtkWidgetClass *class);
void clew_sheet_columns_init(ClewSheetView *self);
void clew_sheet_columns_update(ClewSheetView *self);
void clew_sheet_columns_fit_names(ClewSheetView *self);
void clew_sheet_columns_scroll_to(ClewSheetView *self, ClewQuark name);

/* Adds the items that sort by a column, filter by it and hide it. */
void clew_sheet_columns_add_items(GMenu *menu, ClewQuark column);

/* The quarks of those in view from left to right; the first, of the names, is 0. */
GArray *clew_sheet_columns_list(ClewSheetView *self);

void clew_sheet_columns_save(ClewSheetView *self, json_object *view);
void clew_sheet_columns_restore(ClewSheetView *self, json_object *view);
