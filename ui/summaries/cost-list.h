/* The profile's table, whose rows open into their parts.
 *
 * Signals: picked (const ClewTotal *), and sorted (ClewProfileOrder, is_reversed). */
#pragma once

#include "view/profile/cost-table.h"
#include "widgets/toolkit.h"

#define CLEW_TYPE_COST_LIST (clew_cost_list_get_type())
G_DECLARE_FINAL_TYPE(ClewCostList, clew_cost_list, CLEW, COST_LIST, AdwBin)

/* The first few rows that were open stay so. */
void clew_cost_list_show(ClewCostList *self, const ClewCostTable *table);

/* Selects the row that holds a call, and returns its total or NULL. */
const ClewTotal *clew_cost_list_follow(ClewCostList *self, guint32 call, gboolean scrolls);
