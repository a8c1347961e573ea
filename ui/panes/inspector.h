/* Details: all attributes of the selected node, event or call. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_INSPECTOR (clew_inspector_get_type())

G_DECLARE_FINAL_TYPE(ClewInspector, clew_inspector, CLEW, INSPECTOR, ClewPane)
