/* Text as editors and spreadsheets save it. */
#pragma once

#include <glib.h>

/* Converts UTF-16 and UTF-32 to UTF-8 and drops a byte-order mark. Other text is not copied.
 * Returns NULL for what is no text. */
GBytes *clew_decode_text(GBytes *bytes);

/* A valid copy of text that is UTF-8 or else Windows-1252. */
char *clew_repair_text(const char *text, gsize length);
