/* The cells of the profile's table: a line of text, and a dim one below it. */
#pragma once

#include "summaries/cost-rows.h"

GtkListItemFactory *clew_cost_cells_new(ClewProfileOrder column);
