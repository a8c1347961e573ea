/* Shows and edits the formula of the selected cell, or offers one for nodes of the selected kind.
 */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_FORMULA_BAR (clew_formula_bar_get_type())

G_DECLARE_FINAL_TYPE(ClewFormulaBar, clew_formula_bar, CLEW, FORMULA_BAR, ClewPane)

void clew_formula_bar_start_new(ClewFormulaBar *self);
