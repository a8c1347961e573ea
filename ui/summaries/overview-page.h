/* A run in a few sentences, each of which leads to its view. It fills in as work finishes. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_OVERVIEW_PAGE (clew_overview_page_get_type())
G_DECLARE_FINAL_TYPE(ClewOverviewPage, clew_overview_page, CLEW, OVERVIEW_PAGE, ClewPane)
