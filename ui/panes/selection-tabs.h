/* Source and Details as two tabs, which are the pages "source" and "details". */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_SELECTION_TABS (clew_selection_tabs_get_type())

G_DECLARE_FINAL_TYPE(ClewSelectionTabs, clew_selection_tabs, CLEW, SELECTION_TABS, ClewPane)
