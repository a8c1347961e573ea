/* Filters the rows of a sheet. */
#pragma once

#include "view/table.h"

/* The nodes that pass a test such as "lag > 0", with all above and below them. */
ClewIdSet *clew_table_filter(const ClewTable *table, const char *test, GError **error);
