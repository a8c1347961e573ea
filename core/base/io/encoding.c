#include "base/io/encoding.h"

#include "base/error.h"
#include "base/io/files.h"
#include "base/limits.h"

#include <string.h>

GBytes *clew_text_without_mark(GBytes *bytes) {
    static const char mark[] = "\ufeff";
    gsize size = g_bytes_get_size(bytes);
    gsize length = strlen(mark);
    gboolean is_marked = size >= length && memcmp(clew_text_data(bytes), mark, length) == 0;
    return is_marked ? g_bytes_new_from_bytes(bytes, length, size - length) : g_bytes_ref(bytes);
}

gboolean clew_check_utf8(const char *path, guint64 first_line, const char *text, gsize size,
                         GError **error) {
    const char *fault;
    if (g_utf8_validate_len(text, size, &fault))
        return TRUE;
    guint64 line = first_line;
    for (const char *c = text; c < fault; c++)
        line += *c == '\n' || (*c == '\r' && c[1] != '\n');
    return clew_fail(error, CLEW_ERROR_INPUT,
                     "%s:%" G_GUINT64_FORMAT ": the text is not UTF-8. Convert it with `iconv -f "
                     "ENCODING -t UTF-8`, where ENCODING may be UTF-16 or CP1252, or save it again "
                     "as UTF-8 (\"CSV UTF-8\" in a spreadsheet)",
                     path, line);
}

static GBytes *checked_text(const char *path, GBytes *bytes, GError **error) {
    return clew_check_utf8(path, 1, clew_text_data(bytes), g_bytes_get_size(bytes), error)
               ? clew_text_without_mark(bytes)
               : NULL;
}

GBytes *clew_load_text(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = clew_file_load(path, error);
    return bytes ? checked_text(path, bytes, error) : NULL;
}

char *clew_read_typed_file(const char *path, const char *what, GError **error) {
    g_autoptr(GBytes) saved = clew_file_read(path, CLEW_MAX_SCRIPT_BYTES, error);
    if (!saved)
        return NULL;
    if (g_bytes_get_size(saved) > CLEW_MAX_SCRIPT_BYTES) {
        clew_fail(error, CLEW_ERROR_LIMIT, "%s: %s may have at most %d MiB", path, what,
                  CLEW_MAX_SCRIPT_BYTES >> 20);
        return NULL;
    }
    g_autoptr(GBytes) checked = checked_text(path, saved, error);
    if (!checked)
        return NULL;
    char *text = g_strndup(clew_text_data(checked), g_bytes_get_size(checked));
    /* Otherwise one comment would swallow a file with the old Mac line ends. */
    return strchr(text, '\n') ? text : g_strdelimit(text, "\r", '\n');
}
