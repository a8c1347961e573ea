/* Ranks against time. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_TIMELINE_VIEW (clew_timeline_view_get_type())

G_DECLARE_FINAL_TYPE(ClewTimelineView, clew_timeline_view, CLEW, TIMELINE_VIEW, ClewPane)
