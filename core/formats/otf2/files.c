#include "formats/otf2/files.h"

#include "base/io/files.h"

#include <glib/gstdio.h>

/* A chunk starts with its type, its byte order, and the numbers of its first and last events. */
enum { BYTE_ORDER_AT = 1, LAST_EVENT_AT = 10, HEADER_BYTES = 18, LITTLE_ENDIAN_MARK = 0x42 };

/* A record is its type, its length in a byte, and its data. */
enum { END_OF_FILE = 2, TIMESTAMP = 5, LONG_LENGTH = 0xff };

static guint64 number_at(const guint8 *chunk, gsize offset) {
    guint64 number;
    memcpy(&number, chunk + offset, sizeof number);
    return chunk[BYTE_ORDER_AT] == LITTLE_ENDIAN_MARK ? GUINT64_FROM_LE(number)
                                                      : GUINT64_FROM_BE(number);
}

/* An anchor has one more zero, and version control may have added a line end. */
static gboolean ends_with_mark(const char *path) {
    static const char end_mark[] = {END_OF_FILE, 1};
    static const gsize most_trailing = 2;
    GStatBuf status;
    gsize end = g_stat(path, &status) == 0 ? (gsize)status.st_size : 0;
    end -= end > most_trailing && clew_file_has_magic(path, end - 1, "\n", 1);
    end -= end > most_trailing && g_str_has_suffix(path, ".otf2") &&
           clew_file_has_magic(path, end - 1, "", 1);
    return end >= sizeof end_mark &&
           clew_file_has_magic(path, end - sizeof end_mark, end_mark, sizeof end_mark);
}

/* Enter, Leave, and some events of requests and tasks are one number. Its count of bytes serves as
 * their length, and there LONG_LENGTH stands for "undefined". */
static gboolean is_one_number(guint8 event) {
    static const guint8 events[] = {12, 13, 16, 17, 20, 21, 24, 28, 29, 30};
    return memchr(events, event, sizeof events) != NULL;
}

/* The mark's bytes are common within records, so only a walk tells that they end the file. */
static gboolean records_reach_end(const guint8 *chunk, gsize size, gboolean has_events) {
    gsize at = HEADER_BYTES;
    while (at + 1 < size && chunk[at] != END_OF_FILE) {
        if (has_events && chunk[at] == TIMESTAMP)
            at += 1 + sizeof(guint64);
        else if (chunk[at + 1] != LONG_LENGTH)
            at += 2U + chunk[at + 1];
        else if (has_events && is_one_number(chunk[at]))
            at += 2;
        else if (at + 2 + sizeof(guint64) <= size)
            at += 2 + sizeof(guint64) + MIN(number_at(chunk, at + 2), size);
        else
            return FALSE;
    }
    return at < size && chunk[at] == END_OF_FILE;
}

gboolean clew_otf2_file_is_cut(const char *path, guint64 chunk_size) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return FALSE;
    g_autoptr(GMappedFile) file =
        ends_with_mark(path) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    gsize size = file ? g_mapped_file_get_length(file) : 0;
    if (size <= HEADER_BYTES || chunk_size == 0)
        return TRUE;
    /* The mark's second byte and a line end may lie past a full chunk. */
    gsize last = (size - HEADER_BYTES) / chunk_size * chunk_size;
    return !records_reach_end((const guint8 *)g_mapped_file_get_contents(file) + last, size - last,
                              g_str_has_suffix(path, ".evt"));
}

ClewOtf2Contents clew_otf2_file_contents(const char *path) {
    static const char end[] = {END_OF_FILE};
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return CLEW_OTF2_NO_FILE;
    return clew_file_has_magic(path, HEADER_BYTES, end, sizeof end) ? CLEW_OTF2_NO_RECORDS
                                                                    : CLEW_OTF2_RECORDS;
}

guint64 clew_otf2_count_safe_events(const char *path, guint64 chunk_size) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    guint64 n_chunks =
        file && chunk_size >= HEADER_BYTES ? g_mapped_file_get_length(file) / chunk_size : 0;
    if (n_chunks == 0)
        return 0;
    const guint8 *data = (const guint8 *)g_mapped_file_get_contents(file);
    return number_at(data + (n_chunks - 1) * chunk_size, LAST_EVENT_AT);
}

gboolean clew_otf2_anchor_is_damaged(const char *path) {
    /* From version 2 on, the machine, creator and description are followed by the count. */
    enum { VERSION_AT = 7, TEXTS_AT = 46, N_TEXTS = 3 };
    g_autofree char *data = NULL;
    gsize size = 0;
    if (!ends_with_mark(path) || !g_file_get_contents(path, &data, &size, NULL) || size < TEXTS_AT)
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
