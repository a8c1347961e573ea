/* Searches the run, and steps the selection through the finds. Each view marks them itself. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_SEARCH_BAR (clew_search_bar_get_type())

G_DECLARE_FINAL_TYPE(ClewSearchBar, clew_search_bar, CLEW, SEARCH_BAR, ClewPane)

/* "search", which opens and closes it. */
GAction *clew_search_bar_new_action(ClewSearchBar *self);
