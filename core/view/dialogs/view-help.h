/* The window's help: a few words on each view, and the language. Arrays are of ClewHelpEntry. */
#pragma once

#include "session/help.h"

/* It begins with the views among `pages`, the names of those in front. */
GArray *clew_help_list_with_views(const GPtrArray *pages);
gboolean clew_help_is_of_view(const ClewHelpEntry *entry);

/* The entries that have all the words, in any letter case. One that is named so comes first. */
GArray *clew_help_search(const GArray *entries, const char *words);
