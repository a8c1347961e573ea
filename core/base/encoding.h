/* Text as editors and spreadsheets save it. */
#pragma once

#include "base/quark.h"

/* Converts UTF-16 and UTF-32 to UTF-8 and drops a byte-order mark. Other text is not copied.
 * Returns NULL for what is no text. */
GBytes *clew_decode_text(GBytes *bytes);

/* Never NULL, as the data of empty bytes may be. */
static inline const char *clew_text_data(GBytes *text) {
    return g_bytes_get_size(text) ? g_bytes_get_data(text, NULL) : "";
}

/* A valid copy of text that is UTF-8 or else Windows-1252. */
char *clew_repair_text(const char *text, gsize length);

/* The same, as clew_intern_text() interns it. */
ClewQuark clew_intern_repaired(const char *text);

/* Reads a file that somebody typed, as UTF-8 whose lines end in a newline. `what` names it in
 * errors, as in "a script". It may be as large as a script. */
char *clew_read_typed_file(const char *path, const char *what, GError **error);
