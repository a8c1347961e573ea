#include "formats/records.h"

#include "base/error.h"

#include <string.h>

gboolean clew_records_open(ClewRecords *records, const char *path, GError **error) {
    *records = (ClewRecords){.file = g_mapped_file_new(path, FALSE, error)};
    if (!records->file)
        return FALSE;
    const guint8 *data = (const guint8 *)g_mapped_file_get_contents(records->file);
    gsize size = g_mapped_file_get_length(records->file);
    gsize magic_size = strlen(CLEW_STREAM_MAGIC);
    if (size <= magic_size || data[magic_size] == 0) /* its rank died as it began */
        return TRUE;
    if (memcmp(data, CLEW_STREAM_MAGIC, magic_size) != 0)
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: not a stream that Clew recorded", path);
    if (data[magic_size] > CLEW_STREAM_VERSION)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: recorded by a newer Clew, in format %d; this one reads up to %d",
                         path, data[magic_size], CLEW_STREAM_VERSION);
    records->rest = (ClewBytes){data + magic_size + 1, data + size, FALSE};
    return TRUE;
}

void clew_records_clear(ClewRecords *records) {
    g_clear_pointer(&records->file, g_mapped_file_unref);
}

ClewRecord clew_records_next(ClewRecords *records, ClewBytes *body) {
    ClewBytes *rest = &records->rest;
    if (rest->next == rest->end || *rest->next == CLEW_RECORD_END)
        return CLEW_RECORD_END;
    ClewRecord type = *rest->next++;
    guint64 length = clew_bytes_number(rest);
    rest->damaged |= length > (guint64)(rest->end - rest->next);
    if (rest->damaged)
        return CLEW_RECORD_END;
    *body = (ClewBytes){rest->next, rest->next + length, FALSE};
    rest->next += length;
    return type;
}

char *clew_bytes_text(ClewBytes *bytes) {
    guint64 length = clew_bytes_number(bytes);
    bytes->damaged |= length > (guint64)(bytes->end - bytes->next);
    if (bytes->damaged)
        return g_strdup("");
    bytes->next += length;
    return g_strndup((const char *)bytes->next - length, length);
}
