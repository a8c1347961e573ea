/* Names for the patterns that clicks define. */
#pragma once

#include "session/state.h"

/* Fails unless it is one word that means nothing yet. */
gboolean clew_check_new_name(const ClewState *state, const char *name, GError **error);

/* The first free one of "stem", "stem_2", "stem_3" and so on. */
char *clew_find_new_name(const ClewState *state, const char *stem);
