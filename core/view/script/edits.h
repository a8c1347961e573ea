/* A draft is the script with edits that have not been run. The script may change beneath it. */
#pragma once

#include <glib.h>

/* Whether they differ by more than the blanks at their ends. */
gboolean clew_edits_differ(const char *draft, const char *script);

/* The draft with the statements that the script has since gained at its end, or without those that
 * it has lost there. Returns NULL if the script has changed in a way that the draft cannot follow.
 */
char *clew_edits_follow(const char *draft, const char *old_script, const char *new_script);
