/* A workload as the streams of docs/bundle-format.md. */
#include "formats/storage/folder.h"
#include "stream-writer.h"
#include "workloads.h"

#include <glib/gstdio.h>

enum { SEND_SITE, RECEIVE_SITE, COLLECTIVE_SITE, FINALIZE_SITE, POST_SITE, WAIT_SITE };
enum { OTHER_REDUCTION = 2, SUM = 4, NANOSECONDS_A_CALL = 40000, UNUSED_TAG = 0 };

typedef struct {
    StreamWriter *out;
    GRand *rand;
    gboolean reduces;
    guint left; /* neighbour */
    guint handle;
    gint64 n_until_fault; /* collectives */
} Writer;

static void define_site(const Writer *writer, guint number, ClewCallRole role, const char *call,
                        const char *op) {
    PUT(writer->out, 1, 0x1000 + 0x40 * (guint64)number, role,
        number == POST_SITE ? CLEW_FORM_IMMEDIATE : CLEW_FORM_BLOCKING);
    put_text(writer->out, call);
    put_text(writer->out, op);
    end_record(writer->out, CLEW_RECORD_SITE);
}

static void write_definitions(const Writer *writer, Workload workload) {
    put_text(writer->out, "workload");
    put_text(writer->out, "");
    end_record(writer->out, CLEW_RECORD_MODULE);
    define_site(writer, SEND_SITE, CLEW_CALL_SEND,
                workload.kind == WORKLOAD_RING ? "MPI_Send" : "MPI_Bsend", "");
    define_site(writer, RECEIVE_SITE, CLEW_CALL_RECEIVE, "MPI_Recv", "");
    define_site(writer, COLLECTIVE_SITE, CLEW_CALL_COLLECTIVE,
                writer->reduces ? "MPI_Allreduce" : "MPI_Alltoall", workload_collective(workload));
    define_site(writer, FINALIZE_SITE, CLEW_CALL_FINALIZE, "MPI_Finalize", "");
    define_site(writer, POST_SITE, CLEW_CALL_RECEIVE, "MPI_Irecv", "");
    define_site(writer, WAIT_SITE, CLEW_CALL_COMPLETION, "MPI_Wait", "");
    PUT(writer->out, sizeof(double));
    put_text(writer->out, "MPI_DOUBLE");
    PUT(writer->out, 0);
    end_record(writer->out, CLEW_RECORD_DATATYPE);
    PUT(writer->out, CLEW_OBJECT_WORLD, 0, 0, workload.n_ranks, 0, SIGNED(1), 0, 0, 0);
    end_record(writer->out, CLEW_RECORD_COMM);
    PUT(writer->out, 1000000 + writer->out->rank % 2 * workload.clock_error,
        (guint64)1 << CLEW_RATE_BITS);
    end_record(writer->out, CLEW_RECORD_CLOCK);
}

/* Every call takes as long, and its start wavers, so that ranks stay in step and yet wait for each
 * other. */
static void write_call(const Deed *deed, gpointer data) {
    Writer *writer = data;
    guint64 reduction = deed->type == 'C' && writer->n_until_fault-- == 0 ? OTHER_REDUCTION : SUM;
    guint64 pause = (guint64)g_rand_int_range(writer->rand, 0, NANOSECONDS_A_CALL / 2);
    guint64 peer = deed->is_wildcard ? SIGNED(CLEW_STREAM_ANY) : 2 * (guint64)deed->peer;
    if (deed->type == 'C')
        PUT(writer->out, pause, COLLECTIVE_SITE, 0, SIGNED(CLEW_STREAM_NO_ROOT),
            writer->reduces ? reduction : 0, 1, 0, 1, 0);
    else
        PUT(writer->out, pause, deed->type == 'W' ? SEND_SITE : RECEIVE_SITE, 0, peer,
            2 * (guint64)deed->tag, deed->bytes / sizeof(double), 0);
    end_record(writer->out, CLEW_RECORD_ENTER);
    PUT(writer->out, NANOSECONDS_A_CALL - pause, CLEW_OUTCOME_DONE);
    if (deed->type == 'R')
        PUT(writer->out, 2 * (guint64)deed->peer, 2 * (guint64)deed->tag, deed->bytes);
    end_record(writer->out, CLEW_RECORD_LEAVE);
}

static void post_receive(const Writer *writer, gint64 source, guint tag) {
    PUT(writer->out, 0, POST_SITE, 0, SIGNED(source), 2 * (guint64)tag, 1, 0);
    end_record(writer->out, CLEW_RECORD_ENTER);
    PUT(writer->out, 0, CLEW_OUTCOME_DONE, writer->handle);
    end_record(writer->out, CLEW_RECORD_LEAVE);
}

static void write_ring_call(const Deed *deed, gpointer data) {
    const Writer *writer = data;
    guint64 pause = (guint64)g_rand_int_range(writer->rand, 0, NANOSECONDS_A_CALL / 2);
    if (deed->type == 'W') {
        post_receive(writer, writer->left, deed->tag);
        write_call(deed, data);
        return;
    }
    PUT(writer->out, pause, WAIT_SITE, 0, 1, writer->handle);
    end_record(writer->out, CLEW_RECORD_ENTER);
    PUT(writer->out, NANOSECONDS_A_CALL - pause, CLEW_OUTCOME_DONE, 0, 2 * (guint64)deed->peer,
        2 * (guint64)deed->tag, deed->bytes);
    end_record(writer->out, CLEW_RECORD_LEAVE);
}

void workload_write_bundle(Workload workload, const char *path) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    g_assert_no_errno(g_mkdir(path, 0777));
    for (guint rank = 0; rank < workload.n_ranks; rank++) {
        StreamWriter out = begin_stream(rank, workload.n_ranks);
        Writer writer = {&out,
                         rand,
                         workload.kind != WORKLOAD_ALLTOALL,
                         (rank + workload.n_ranks - 1) % workload.n_ranks,
                         1,
                         -1};
        if (workload.has_fault && rank == workload.n_ranks * 2 / 3)
            writer.n_until_fault = workload.n_steps * 2 / 3;
        if (workload.is_sealed) {
            g_string_append_len(out.body, (const char *)&(ClewStreamState){0},
                                sizeof(ClewStreamState));
            end_record(&out, CLEW_RECORD_STATE);
        }
        write_definitions(&writer, workload);
        if (workload.has_open_receive) {
            post_receive(&writer, CLEW_STREAM_ANY, UNUSED_TAG);
            writer.handle++;
        }
        workload_play(workload, rank, workload.kind == WORKLOAD_RING ? write_ring_call : write_call,
                      &writer);
        PUT(&out, 0, FINALIZE_SITE);
        end_record(&out, CLEW_RECORD_ENTER);
        PUT(&out, 0, CLEW_OUTCOME_DONE);
        end_record(&out, CLEW_RECORD_LEAVE);
        end_stream(&out, path);
    }
    if (workload.is_sealed)
        g_assert_true(clew_bundle_seal(path, NULL));
}
