/* Wording that every report shares. */
#pragma once

#include "base/quark.h"

/* "1 chain", "2 chains", "2 processes", "2 classes". */
void clew_append_count(GString *out, guint64 count, const char *noun);

/* The ending that makes a regular noun agree with `count`. */
static inline const char *clew_plural(guint64 count) {
    return count == 1 ? "" : "s";
}

/* "{0,1,4..9}" from ascending ids. */
void clew_append_ids(GString *out, const GArray *ids);

/* The same, cut short with "..." after a line's worth. */
void clew_append_ids_briefly(GString *out, const GArray *ids);

/* Cuts what follows byte `from` to at most `max_chars` characters and "...". */
void clew_shorten(GString *out, gsize from, guint max_chars);

/* C0, DEL, C1, and the characters that override the direction of the text after them. */
gboolean clew_is_control(gunichar c);

/* Interns text from a trace, made valid UTF-8 and free of control characters. Empty text is 0. */
ClewQuark clew_intern_text(const char *text, gssize length);

/* For sorting an array of strings by their bytes. */
int clew_compare_strings(gconstpointer a, gconstpointer b);

/* Such as 500M or 1.5GB. Returns 0 for anything else. */
gint64 clew_parse_size(const char *text);
