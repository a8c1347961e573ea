/* The match tree as a spreadsheet. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_SHEET_VIEW (clew_sheet_view_get_type())

G_DECLARE_FINAL_TYPE(ClewSheetView, clew_sheet_view, CLEW, SHEET_VIEW, ClewPane)

/* Whether the rows have caught up with all that was opened, sorted, filtered and grouped. */
gboolean clew_sheet_view_is_current(ClewSheetView *self);
