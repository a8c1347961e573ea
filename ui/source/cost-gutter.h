/* The column beside a source that has each line's calls and waiting, and marks the lines that a
 * search finds. Emits "chosen" (line, ClewPeak) for a click on a line that has calls. */
#pragma once

#include "source/line-costs.h"

#include <gtksourceview/gtksource.h>

#define CLEW_TYPE_COST_GUTTER (clew_cost_gutter_get_type())
G_DECLARE_FINAL_TYPE(ClewCostGutter, clew_cost_gutter, CLEW, COST_GUTTER, GtkSourceGutterRenderer)

/* Takes over the costs, which may be NULL. */
void clew_cost_gutter_show(ClewCostGutter *self, ClewLineCosts *costs, ClewQuark file);
const ClewLineCosts *clew_cost_gutter_get_costs(ClewCostGutter *self);
void clew_cost_gutter_mark(ClewCostGutter *self, const ClewSearch *search);

/* As a click on that line does. */
void clew_cost_gutter_choose(ClewCostGutter *self, guint line);
