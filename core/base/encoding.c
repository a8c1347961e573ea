#include "base/encoding.h"

#include "base/error.h"
#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"

#include <string.h>

enum { SNIFFED_BYTES = 4096 };

typedef struct {
    const char *mark;
    gsize length;
    const char *charset;
} Encoding;

static Encoding detect(const char *data, gsize size) {
    static const Encoding marked[] = {
        {"\xef\xbb\xbf", 3, NULL},       {"\xff\xfe\0\0", 4, "UTF-32LE"},
        {"\0\0\xfe\xff", 4, "UTF-32BE"}, {"\xff\xfe", 2, "UTF-16LE"},
        {"\xfe\xff", 2, "UTF-16BE"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(marked); i++)
        if (size >= marked[i].length && memcmp(data, marked[i].mark, marked[i].length) == 0)
            return marked[i];
    /* Without a mark, UTF-16 shows in the zero halves of its ASCII characters. */
    gsize n = MIN(size, SNIFFED_BYTES);
    gsize zeros[2] = {0};
    for (gsize i = 0; i < n; i++)
        zeros[i % 2] += data[i] == '\0';
    if (MAX(zeros[0], zeros[1]) > n / 4 && MIN(zeros[0], zeros[1]) <= n / 64)
        return (Encoding){.charset = zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE"};
    return (Encoding){0};
}

/* A stray NUL further on is damage, which the reader reports with its line. */
static gboolean is_binary(const char *data, gsize size) {
    enum { MOST_STRAY_NULS = 8 };
    guint n_nuls = 0;
    gboolean on_first_line = TRUE;
    for (gsize i = 0; i < MIN(size, SNIFFED_BYTES); i++) {
        on_first_line &= data[i] != '\n' && data[i] != '\r';
        if (!data[i] && (on_first_line || ++n_nuls > MOST_STRAY_NULS))
            return TRUE;
    }
    return FALSE;
}

GBytes *clew_decode_text(GBytes *bytes) {
    gsize size = g_bytes_get_size(bytes);
    const char *data = clew_text_data(bytes);
    Encoding encoding = detect(data, size);
    data += encoding.length;
    size -= encoding.length;
    if (!encoding.charset)
        return is_binary(data, size) ? NULL : g_bytes_new_from_bytes(bytes, encoding.length, size);
    g_autofree char *text =
        g_convert(data, (gssize)size, "UTF-8", encoding.charset, NULL, &size, NULL);
    return !text || is_binary(text, size) ? NULL : g_bytes_new_take(g_steal_pointer(&text), size);
}

char *clew_repair_text(const char *text, gsize length) {
    char *converted = g_utf8_validate_len(text, length, NULL)
                          ? NULL
                          : g_convert(text, (gssize)length, "UTF-8", "CP1252", NULL, NULL, NULL);
    return converted ? converted : g_utf8_make_valid(text, (gssize)length);
}

ClewQuark clew_intern_repaired(const char *text) {
    g_autofree char *valid = clew_repair_text(text, strlen(text));
    return clew_intern_text(valid, -1);
}

char *clew_read_typed_file(const char *path, const char *what, GError **error) {
    g_autoptr(GBytes) saved = clew_file_read(path, CLEW_MAX_SCRIPT_BYTES, error);
    if (!saved)
        return NULL;
    g_autoptr(GBytes) decoded = clew_decode_text(saved);
    if (!decoded || memchr(clew_text_data(decoded), '\0', g_bytes_get_size(decoded))) {
        clew_fail(error, CLEW_ERROR_INPUT, "%s: not %s: it is not UTF-8 or UTF-16 text", path,
                  what);
        return NULL;
    }
    if (g_bytes_get_size(saved) > CLEW_MAX_SCRIPT_BYTES) {
        clew_fail(error, CLEW_ERROR_LIMIT, "%s: %s may have at most %d MiB", path, what,
                  CLEW_MAX_SCRIPT_BYTES >> 20);
        return NULL;
    }
    char *text = clew_repair_text(clew_text_data(decoded), g_bytes_get_size(decoded));
    /* Otherwise one comment would swallow a file with the old Mac line ends. */
    return strchr(text, '\n') ? text : g_strdelimit(text, "\r", '\n');
}
