#include "formats/otf2-files.h"

#include "base/files.h"

#include <glib/gstdio.h>

/* A chunk starts with its type, its byte order, and the numbers of its first and last events. */
enum { BYTE_ORDER_AT = 1, LAST_EVENT_AT = 10, HEADER_BYTES = 18, LITTLE_ENDIAN_MARK = 0x42 };

gboolean clew_otf2_file_is_cut(const char *path) {
    /* An anchor has one more zero, and version control may have added a line end. */
    static const char end_mark[] = {2, 1};
    static const gsize most_trailing = 2;
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return FALSE;
    gsize end = (gsize)status.st_size;
    end -= end > most_trailing && clew_file_has_magic(path, end - 1, "\n", 1);
    end -= end > most_trailing && g_str_has_suffix(path, ".otf2") &&
           clew_file_has_magic(path, end - 1, "", 1);
    return end < sizeof end_mark ||
           !clew_file_has_magic(path, end - sizeof end_mark, end_mark, sizeof end_mark);
}

guint64 clew_otf2_count_safe_events(const char *path, guint64 chunk_size) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    guint64 n_chunks =
        file && chunk_size >= HEADER_BYTES ? g_mapped_file_get_length(file) / chunk_size : 0;
    if (n_chunks == 0)
        return 0;
    const char *header = g_mapped_file_get_contents(file) + (n_chunks - 1) * chunk_size;
    guint64 last;
    memcpy(&last, header + LAST_EVENT_AT, sizeof last);
    return header[BYTE_ORDER_AT] == LITTLE_ENDIAN_MARK ? GUINT64_FROM_LE(last)
                                                       : GUINT64_FROM_BE(last);
}

gboolean clew_otf2_anchor_is_damaged(const char *path) {
    /* From version 2 on, the machine, creator and description are followed by the count. */
    enum { VERSION_AT = 7, TEXTS_AT = 46, N_TEXTS = 3 };
    g_autofree char *data = NULL;
    gsize size = 0;
    if (clew_otf2_file_is_cut(path) || !g_file_get_contents(path, &data, &size, NULL) ||
        size < TEXTS_AT)
        return TRUE;
    if (data[VERSION_AT] == 1)
        return FALSE;
    gsize at = TEXTS_AT;
    guint32 count;
    for (int i = 0; i < N_TEXTS && at < size; i++)
        at += strlen(data + at) + 1;
    if (at + sizeof count > size)
        return TRUE;
    memcpy(&count, data + at, sizeof count);
    return (data[BYTE_ORDER_AT] == LITTLE_ENDIAN_MARK ? GUINT32_FROM_LE(count)
                                                      : GUINT32_FROM_BE(count)) > size;
}
