/* What the checks find in a run, where it breaks the rules of its inferred model, and where it
 * departs from a good run.
 *
 * Signals: counted (n) of those that need a look, and wanted () when the user should see them. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_FINDINGS_VIEW (clew_findings_view_get_type())
G_DECLARE_FINAL_TYPE(ClewFindingsView, clew_findings_view, CLEW, FINDINGS_VIEW, ClewPane)

gboolean clew_findings_view_is_checking(ClewFindingsView *self);
void clew_findings_view_show_exception(ClewFindingsView *self);
