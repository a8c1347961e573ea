/* Says how the match that is shown came out, and switches among the matches.
 * Emits "exception-wanted" when the user asks to see the exception to an inferred model. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_VERDICT_BAR (clew_verdict_bar_get_type())
G_DECLARE_FINAL_TYPE(ClewVerdictBar, clew_verdict_bar, CLEW, VERDICT_BAR, ClewPane)
