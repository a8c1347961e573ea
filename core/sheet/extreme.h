/* Follows a formula such as max(wall_step(frame)) to the node that set its value. */
#pragma once

#include "sheet/sheet.h"

/* The first node at which the largest or smallest value lies that a computed attribute has taken,
 * through any number of such formulas. Returns nil if the attribute is of another form. */
ClewValue clew_sheet_find_extreme(const ClewSheet *sheet, ClewValue node, ClewQuark attribute);
