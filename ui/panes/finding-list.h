/* A titled list of diagnostics. A click on one points out its events. */
#pragma once

#include "base/diagnostic.h"
#include "widgets/pane.h"

#define CLEW_TYPE_FINDING_LIST (clew_finding_list_get_type())
G_DECLARE_FINAL_TYPE(ClewFindingList, clew_finding_list, CLEW, FINDING_LIST, ClewPane)

/* Empties the list. It shows once it has a row. */
void clew_finding_list_begin(ClewFindingList *self, const char *title);

/* With NULL for `title`, it has that of its kind. */
void clew_finding_list_add(ClewFindingList *self, const ClewDiagnostic *diagnostic,
                           const char *title);
void clew_finding_list_add_remark(ClewFindingList *self, const char *text);

/* Of a list that may be long. `first` is the title of the first, and `others` of the rest. */
void clew_finding_list_add_some(ClewFindingList *self, const GPtrArray *diagnostics,
                                const char *first, const char *others);

/* How many rows are more than notes and consequences. */
guint clew_finding_list_count(ClewFindingList *self);

/* Selects the first row and marks its events, whichever page is in view. Returns whether it has
 * any.
 */
gboolean clew_finding_list_choose_first(ClewFindingList *self);

/* The same for the row of a diagnostic. Returns whether there is one. */
gboolean clew_finding_list_choose(ClewFindingList *self, const ClewDiagnostic *diagnostic);

/* Marks the first row's events, and leaves the selection as it is. */
void clew_finding_list_mark_first(ClewFindingList *self);
