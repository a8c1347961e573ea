/* Where every rank is: those of its document, or else those that it is turned to. Without a
 * document it emits "source-wanted" (GArray) itself. */
#pragma once

#include "stacks/survey.h"
#include "widgets/pane.h"

#define CLEW_TYPE_STACKS_VIEW (clew_stacks_view_get_type())
G_DECLARE_FINAL_TYPE(ClewStacksView, clew_stacks_view, CLEW, STACKS_VIEW, ClewPane)

void clew_stacks_view_turn_to(ClewStacksView *self, const ClewStackOrigin *origin);

/* Says this in place of any stacks. */
void clew_stacks_view_explain(ClewStacksView *self, const char *title, const char *text);

/* NULL while it shows none. */
const ClewStackSurvey *clew_stacks_view_get_survey(ClewStacksView *self);
