/* A workload as the streams of docs/bundle-format.md. */
#include "formats/bundle.h"
#include "stream-format.h"
#include "workloads.h"

#include <glib/gstdio.h>
#include <string.h>

enum { SEND_SITE, RECEIVE_SITE, COLLECTIVE_SITE, FINALIZE_SITE, SUM = 4 };

typedef struct {
    GString *stream;
    GString *body;
    GRand *rand;
    gboolean reduces;
} Writer;

static void put_number(GString *out, guint64 number) {
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

static void put_all(const Writer *writer, const guint64 *numbers, gsize count) {
    for (gsize i = 0; i < count; i++)
        put_number(writer->body, numbers[i]);
}

#define PUT(writer, ...)                                                                           \
    put_all(writer, (const guint64[]){__VA_ARGS__},                                                \
            sizeof((const guint64[]){__VA_ARGS__}) / sizeof(guint64))
#define SIGNED(number) ((number) < 0 ? (guint64)(-2 * (gint64)(number)-1) : 2 * (guint64)(number))

static void put_text(const Writer *writer, const char *text) {
    put_number(writer->body, strlen(text));
    g_string_append(writer->body, text);
}

static void end_record(const Writer *writer, ClewRecord type) {
    g_string_append_c(writer->stream, (char)type);
    put_number(writer->stream, writer->body->len);
    g_string_append_len(writer->stream, writer->body->str, (gssize)writer->body->len);
    g_string_truncate(writer->body, 0);
}

static void define_site(const Writer *writer, guint number, ClewCallRole role, const char *call,
                        const char *op) {
    PUT(writer, 1, 0x1000 + 0x40 * (guint64)number, role, CLEW_FORM_BLOCKING);
    put_text(writer, call);
    put_text(writer, op);
    end_record(writer, CLEW_RECORD_SITE);
}

static void write_definitions(const Writer *writer, Workload workload, guint rank) {
    PUT(writer, rank, workload.n_ranks, 1000 + rank, 1, 0);
    put_text(writer, "node");
    put_text(writer, "/");
    put_text(writer, "workload");
    end_record(writer, CLEW_RECORD_PROCESS);
    put_text(writer, "workload");
    put_text(writer, "");
    end_record(writer, CLEW_RECORD_MODULE);
    define_site(writer, SEND_SITE, CLEW_CALL_SEND, "MPI_Bsend", "");
    define_site(writer, RECEIVE_SITE, CLEW_CALL_RECEIVE, "MPI_Recv", "");
    define_site(writer, COLLECTIVE_SITE, CLEW_CALL_COLLECTIVE,
                writer->reduces ? "MPI_Allreduce" : "MPI_Alltoall", workload_collective(workload));
    define_site(writer, FINALIZE_SITE, CLEW_CALL_FINALIZE, "MPI_Finalize", "");
    PUT(writer, sizeof(double));
    put_text(writer, "MPI_DOUBLE");
    PUT(writer, 0);
    end_record(writer, CLEW_RECORD_DATATYPE);
    PUT(writer, CLEW_COMM_WORLD, 0, 0, workload.n_ranks, 0, SIGNED(1), 0, 0, 0);
    end_record(writer, CLEW_RECORD_COMM);
    PUT(writer, 1000000, (guint64)1 << CLEW_RATE_BITS);
    end_record(writer, CLEW_RECORD_CLOCK);
}

/* Every call takes as long, and its start wavers, so that ranks stay in step and yet wait for each
 * other. */
static void write_call(const Deed *deed, gpointer data) {
    enum { NANOSECONDS = 40000 };
    const Writer *writer = data;
    guint64 pause = (guint64)g_rand_int_range(writer->rand, 0, NANOSECONDS / 2);
    guint64 peer = deed->is_wildcard ? SIGNED(CLEW_STREAM_ANY) : 2 * (guint64)deed->peer;
    if (deed->type == 'C')
        PUT(writer, pause, COLLECTIVE_SITE, 0, SIGNED(CLEW_STREAM_NO_ROOT),
            writer->reduces ? SUM : 0, 1, 0, 1, 0);
    else
        PUT(writer, pause, deed->type == 'W' ? SEND_SITE : RECEIVE_SITE, 0, peer,
            2 * (guint64)deed->tag, deed->bytes / sizeof(double), 0);
    end_record(writer, CLEW_RECORD_ENTER);
    PUT(writer, NANOSECONDS - pause, CLEW_OUTCOME_DONE);
    if (deed->type == 'R')
        PUT(writer, 2 * (guint64)deed->peer, 2 * (guint64)deed->tag, deed->bytes);
    end_record(writer, CLEW_RECORD_LEAVE);
}

void workload_write_bundle(Workload workload, const char *path) {
    g_autoptr(GString) stream = g_string_new(NULL);
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    Writer writer = {stream, body, rand, workload.kind != WORKLOAD_ALLTOALL};
    ClewStreamHeader header = {CLEW_STREAM_MAGIC, CLEW_STREAM_VERSION, CLEW_ENDING_EXIT};
    g_assert_no_errno(g_mkdir(path, 0777));
    for (guint rank = 0; rank < workload.n_ranks; rank++) {
        g_string_append_len(g_string_truncate(stream, 0), (const char *)&header, sizeof header);
        write_definitions(&writer, workload, rank);
        workload_play(workload, rank, write_call, &writer);
        PUT(&writer, 0, FINALIZE_SITE);
        end_record(&writer, CLEW_RECORD_ENTER);
        PUT(&writer, 0, CLEW_OUTCOME_DONE);
        end_record(&writer, CLEW_RECORD_LEAVE);
        g_string_append_c(stream, CLEW_RECORD_END);
        g_autofree char *file = clew_bundle_stream_path(path, rank);
        g_assert_true(g_file_set_contents_full(file, stream->str, (gssize)stream->len,
                                               G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    }
}
