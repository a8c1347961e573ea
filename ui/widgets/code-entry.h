/* A field for statements or a formula, with completion and with errors marked in place.
 * Signals: activate (), and recall (direction) for Up and Down in text of one line. */
#pragma once

#include "widgets/pane.h"

#define CLEW_TYPE_CODE_ENTRY (clew_code_entry_get_type())

G_DECLARE_FINAL_TYPE(ClewCodeEntry, clew_code_entry, CLEW, CODE_ENTRY, ClewPane)

char *clew_code_entry_dup_text(ClewCodeEntry *self);
void clew_code_entry_set_text(ClewCodeEntry *self, const char *text);

/* Also names the field for screen readers. */
void clew_code_entry_set_placeholder(ClewCodeEntry *self, const char *text);

/* The entry's text stood at byte `offset` of what was run. The next edit clears the error. */
void clew_code_entry_show_error(ClewCodeEntry *self, const GError *error, guint offset);
