/* The match tree as a compressed diagram. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_DIAGRAM_VIEW (clew_diagram_view_get_type())

G_DECLARE_FINAL_TYPE(ClewDiagramView, clew_diagram_view, CLEW, DIAGRAM_VIEW, ClewPane)
