/* The units of attributes, which follow from their formulas. Where that is in doubt they have none.
 */
#pragma once

#include "base/units.h"
#include "sheet/sheet.h"

/* Of a ClewField, or of a user field. */
ClewUnit clew_field_unit(guint field);

/* Of the attribute as it is computed or stored in the tree, or else of the built-in one. */
ClewUnit clew_sheet_unit(const ClewSheet *sheet, const ClewTree *tree, ClewQuark name);
