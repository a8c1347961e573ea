/* Text is UTF-8, with or without a byte-order mark. */
#pragma once

#include <glib.h>

/* Never NULL, as the data of empty bytes may be. */
static inline const char *clew_text_data(GBytes *text) {
    return g_bytes_get_size(text) ? g_bytes_get_data(text, NULL) : "";
}

/* The bytes after a byte-order mark, neither copied nor checked. */
GBytes *clew_text_without_mark(GBytes *bytes);

/* The error names the faulty line, counted from `first_line`, and says how to convert the file. */
gboolean clew_check_utf8(const char *path, guint64 first_line, const char *text, gsize size,
                         GError **error);

/* A whole file, checked and without its mark. */
GBytes *clew_load_text(const char *path, GError **error);

/* Reads a file that somebody typed, as UTF-8 whose lines end in a newline. `what` names it in
 * errors, as in "a script". It may be as large as a script. */
char *clew_read_typed_file(const char *path, const char *what, GError **error);
