/* The totals of the selected range, and what can be done with it. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_RANGE_BAR (clew_range_bar_get_type())

G_DECLARE_FINAL_TYPE(ClewRangeBar, clew_range_bar, CLEW, RANGE_BAR, ClewPane)
