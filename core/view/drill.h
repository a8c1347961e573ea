/* Opens a plotted value into the next level: a run into its parts, a step into its ranks, and a
 * rank into its events. */
#pragma once

#include "view/table.h"

/* The statements that plot what lies behind the point at `node`, or NULL if nothing does. The table
 * is that of the plot's tree. */
char *clew_drill_down(const ClewTable *table, const ClewPlot *plot, guint32 node);
