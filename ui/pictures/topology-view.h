/* The machine map: a run's own, or that of a measurement or matrix. It works without a document. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_TOPOLOGY_VIEW (clew_topology_view_get_type())

G_DECLARE_FINAL_TYPE(ClewTopologyView, clew_topology_view, CLEW, TOPOLOGY_VIEW, ClewPane)

void clew_topology_view_open(ClewTopologyView *self, const char *path);

/* Shows a file's map in a window of its own. */
void clew_topology_view_present(GtkWidget *parent, const char *path);
