/* Sets of ranks as a user types them. */
#pragma once

#include <glib.h>

/* Such as "all", "0,4..7" or "{2}". Returns NULL for anything else, or a rank that is too high. */
GArray *clew_parse_ranks(const char *text, guint32 n_ranks);
