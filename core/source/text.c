#include "source/text.h"

#include "base/error.h"
#include "base/io/encoding.h"
#include "base/io/files.h"

#include <string.h>
#include <sys/stat.h>

/* A view lays out a whole line at once. */
enum { MOST_MEGABYTES = 16, LONGEST_LINE = 1000 };

/* The kernel's own files look regular and may block, but they have no size. */
static GBytes *read_regular(const char *path, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0) {
        clew_fail_on_file(error, path);
        return NULL;
    }
    if (!S_ISREG(status.st_mode))
        clew_fail(error, CLEW_ERROR_INPUT, "%s is not a regular file", path);
    else if (status.st_size > MOST_MEGABYTES << 20)
        clew_fail(error, CLEW_ERROR_INPUT, "%s is larger than %d MB", path, MOST_MEGABYTES);
    else
        return status.st_size ? clew_file_read(path, (guint64)status.st_size, error)
                              : g_bytes_new("", 0);
    return NULL;
}

static char *decode(GBytes *bytes, gsize *length) {
    g_autoptr(GBytes) unmarked = clew_text_without_mark(bytes);
    const char *data = clew_text_data(unmarked);
    gsize size = g_bytes_get_size(unmarked);
    gboolean is_wide =
        size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0);
    const char *encoding = is_wide                                 ? "UTF-16"
                           : g_utf8_validate_len(data, size, NULL) ? "UTF-8"
                                                                   : "ISO-8859-1";
    return g_convert(data, (gssize)size, "UTF-8", encoding, NULL, length, NULL);
}

/* A view breaks lines at a paragraph separator too, which no compiler does. */
static GBytes *tidy_lines(const char *text) {
    enum { PARAGRAPH_SEPARATOR = 0x2029 };
    GString *out = g_string_new(NULL);
    guint column = 0;
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        gunichar letter = g_utf8_get_char(c);
        if (letter == '\r' && c[1] == '\n')
            continue;
        if (letter == '\r' || letter == '\n') {
            g_string_append_c(out, '\n');
            column = 0;
        } else if (++column <= LONGEST_LINE) {
            g_string_append_unichar(out, letter == PARAGRAPH_SEPARATOR ? ' ' : letter);
        } else if (column == LONGEST_LINE + 1) {
            g_string_append(out, "…");
        }
    }
    if (out->len > 0 && column == 0)
        g_string_truncate(out, out->len - 1);
    return g_string_free_to_bytes(out);
}

GBytes *clew_source_text_read(const char *path, GError **error) {
    g_autoptr(GBytes) bytes = read_regular(path, error);
    gsize length = 0;
    g_autofree char *text = bytes ? decode(bytes, &length) : NULL;
    if (text && strlen(text) == length)
        return tidy_lines(text);
    if (bytes)
        clew_fail(error, CLEW_ERROR_INPUT, "%s is not text", path);
    return NULL;
}
