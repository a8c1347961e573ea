/* What the sheet's rows and its columns share. */
#pragma once

#include "cell.h"
#include "rows.h"
#include "sheet-view.h"

struct _ClewSheetView {
    ClewPane parent;
    GtkColumnView *view;
    ClewRows *rows;
    GtkEditable *filter;
    GtkWidget *ungroup_button;
    GtkMenuButton *columns_button;

    ClewCellContext context;
    GHashTable *shown;        /* by a column's quark: 1 + whether it shows, if the user has said */
    ClewStatement *partition; /* the latest that the rows were grouped by */
    GSimpleActionGroup *column_actions;
    GCancellable *filtering;
};

void clew_sheet_view_list_rows(ClewSheetView *self);

void clew_sheet_columns_install_actions(GtkWidgetClass *class);
void clew_sheet_columns_init(ClewSheetView *self);
void clew_sheet_columns_update(ClewSheetView *self);

/* The quarks of those in view from left to right; the first, of the names, is 0. */
GArray *clew_sheet_columns_list(ClewSheetView *self);

void clew_sheet_columns_save(ClewSheetView *self, json_object *view);
void clew_sheet_columns_restore(ClewSheetView *self, json_object *view);
