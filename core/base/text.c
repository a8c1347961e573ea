#include "base/text.h"

#include "base/containers/ids.h"

#include <string.h>

enum { BRIEF_IDS_BYTES = 60 };

void clew_append_count(GString *out, guint64 count, const char *noun) {
    const char *ending = count != 1 && g_str_has_suffix(noun, "s") ? "es" : clew_plural(count);
    g_string_append_printf(out, "%" G_GUINT64_FORMAT " %s%s", count, noun, ending);
}

static void append_ids(GString *out, const GArray *ids, gsize max_bytes) {
    gsize start = out->len;
    g_string_append_c(out, '{');
    for (guint i = 0; i < ids->len; i++) {
        if (i > 0)
            g_string_append_c(out, ',');
        if (out->len - start > max_bytes) {
            g_string_append(out, "...");
            break;
        }
        guint last = i;
        while (last + 1 < ids->len && clew_ids_get(ids, last + 1) == clew_ids_get(ids, last) + 1)
            last++;
        g_string_append_printf(out, "%u", clew_ids_get(ids, i));
        if (last - i >= 2) {
            g_string_append_printf(out, "..%u", clew_ids_get(ids, last));
            i = last;
        }
    }
    g_string_append_c(out, '}');
}

void clew_append_ids(GString *out, const GArray *ids) {
    append_ids(out, ids, G_MAXSIZE);
}

void clew_append_ids_briefly(GString *out, const GArray *ids) {
    append_ids(out, ids, BRIEF_IDS_BYTES);
}

void clew_shorten(GString *out, gsize from, guint max_chars) {
    const char *end = out->str + from;
    for (guint i = 0; i < max_chars && *end; i++)
        end = g_utf8_next_char(end);
    if (!*end)
        return;
    g_string_truncate(out, (gsize)(end - out->str));
    g_string_append(out, "...");
}

gboolean clew_is_control(gunichar c) {
    return g_unichar_iscntrl(c) || (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

ClewQuark clew_intern_text(const char *text, gssize length) {
    g_autofree char *valid = g_utf8_make_valid(text, length);
    char *end = valid;
    for (const char *at = valid; *at;) {
        gunichar c = g_utf8_get_char(at);
        at = g_utf8_next_char(at);
        end += g_unichar_to_utf8(clew_is_control(c) ? ' ' : c, end);
    }
    *end = '\0';
    return *valid ? clew_intern(valid) : 0;
}

gint64 clew_parse_size(const char *text) {
    static const char units[] = "KMGT";
    char *rest;
    double size = g_ascii_strtod(text, &rest);
    const char *unit = *rest ? strchr(units, g_ascii_toupper(*rest)) : NULL;
    if (unit) {
        size *= (double)(G_GINT64_CONSTANT(1) << 10 * (unit - units + 1));
        rest += rest[1] == 'i' ? 2 : 1;
    }
    rest += g_ascii_toupper(*rest) == 'B';
    return !*rest && size >= 1 && size < 1e18 ? (gint64)size : 0;
}

int clew_compare_strings(gconstpointer a, gconstpointer b) {
    return g_strcmp0(*(const char *const *)a, *(const char *const *)b);
}
