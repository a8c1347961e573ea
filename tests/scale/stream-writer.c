#include "stream-writer.h"

#include "formats/bundle/bundle.h"
#include "formats/storage/compression.h"

#include <string.h>

static void put_number(GString *out, guint64 number) {
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

void put_numbers(const StreamWriter *writer, const guint64 *numbers, gsize count) {
    for (gsize i = 0; i < count; i++)
        put_number(writer->body, numbers[i]);
}

void put_text(const StreamWriter *writer, const char *text) {
    put_number(writer->body, strlen(text));
    g_string_append(writer->body, text);
}

void end_record(const StreamWriter *writer, ClewRecord type) {
    g_string_append_c(writer->stream, (char)type);
    put_number(writer->stream, writer->body->len);
    g_string_append_len(writer->stream, writer->body->str, (gssize)writer->body->len);
    g_string_truncate(writer->body, 0);
}

StreamWriter begin_stream(guint rank, guint n_ranks) {
    ClewStreamHeader header = {CLEW_STREAM_MAGIC, CLEW_STREAM_VERSION, CLEW_ENDING_EXIT};
    StreamWriter writer = {rank, g_string_new_len((const char *)&header, sizeof header),
                           g_string_new(NULL)};
    PUT(&writer, rank, n_ranks, 1000 + rank, 1, 0);
    put_text(&writer, "node");
    put_text(&writer, "/");
    put_text(&writer, "workload");
    end_record(&writer, CLEW_RECORD_PROCESS);
    return writer;
}

void end_stream(const StreamWriter *writer, const char *bundle) {
    g_autoptr(GString) stream = g_string_append_c(writer->stream, CLEW_RECORD_END);
    g_autofree char *file = clew_bundle_stream_path(bundle, writer->rank);
    g_auto(ClewByteArray) stored = {0};
    clew_stream_compress((ClewBytes){(guint8 *)stream->str, (guint8 *)stream->str + stream->len},
                         &stored);
    g_assert_true(g_file_set_contents_full(file, (const char *)stored.data, (gssize)stored.size,
                                           G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    g_string_free(writer->body, TRUE);
}
