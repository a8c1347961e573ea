/* Where the time in MPI went, within the document's range: a table and an icicle graph. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_PROFILE_VIEW (clew_profile_view_get_type())
G_DECLARE_FINAL_TYPE(ClewProfileView, clew_profile_view, CLEW, PROFILE_VIEW, ClewPane)

/* Selects a call that a profile names, which in a trace without calls is an event. */
void clew_select_costly_call(ClewDocument *document, guint32 call);
