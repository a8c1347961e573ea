/* Clew's own export of ten million events with requests, beside a bare loop over libotf2. */
#include "export/export.h"
#include "history/order/pairing.h"
#include "history/order/waits.h"
#include "measure.h"

enum { N_RUNS = 3, N_EVENTS = 10240000, TAG = 7, BYTES = 8, NANOSECONDS_A_CALL = 1000 };
enum { IRECV, SEND, WAIT, CALLS_A_STEP };

typedef struct {
    ClewBuilder *builder;
    ClewPairing *pairing;
    guint32 n_ranks;
    ClewCallSite sites[CALLS_A_STEP];
    guint32 numbers[CALLS_A_STEP];
} Ring;

static void set_call(const Ring *ring, ClewCall call, guint32 place, guint32 rank) {
    ClewColumn *columns = clew_builder_peek(ring->builder)->calls.columns;
    gint64 delay = (place * 37 + rank * 101) % (NANOSECONDS_A_CALL / 2);
    clew_column_set(&columns[CLEW_CALLS_SITE], call, clew_int(ring->numbers[place % CALLS_A_STEP]));
    clew_column_set(&columns[CLEW_CALLS_THREAD], call, clew_int(0));
    clew_column_set(&columns[CLEW_CALLS_ENTRY], call,
                    clew_int((gint64)place * NANOSECONDS_A_CALL + delay));
    /* Now and then a rank loses its core for a while, as in a real run. */
    clew_column_set(
        &columns[CLEW_CALLS_DURATION], call,
        clew_int(place == SEND ? 100 * NANOSECONDS_A_CALL : NANOSECONDS_A_CALL - delay));
}

/* `step` is its first call. */
static guint32 add_event(const Ring *ring, guint32 rank, ClewType type, guint32 peer,
                         ClewCall step) {
    ClewBuilder *builder = ring->builder;
    ClewHistory *history = clew_builder_peek(builder);
    guint32 row = clew_builder_add(builder, rank, type, NULL);
    guint32 timed = type == CLEW_WRITE ? SEND : WAIT;
    const ClewValue values[CLEW_N_FIELDS] = {
        [CLEW_FIELD_PEER] = clew_int(peer),
        [CLEW_FIELD_TAG] = clew_int(TAG),
        [CLEW_FIELD_BYTES] = clew_int(BYTES),
        [CLEW_FIELD_COMM] = clew_string(clew_intern("world")),
        [CLEW_FIELD_DATATYPE] = clew_string(clew_intern("MPI_DOUBLE")),
        [CLEW_FIELD_THREAD] = clew_int(0),
        [CLEW_FIELD_CALL] = clew_string(ring->sites[timed].call),
        [CLEW_FIELD_SITE] = clew_string(ring->sites[timed].site),
        [CLEW_FIELD_TIME] =
            clew_int(clew_call_code(&history->calls, CLEW_CALLS_ENTRY, step + timed)),
        [CLEW_FIELD_DURATION] =
            clew_int(clew_call_code(&history->calls, CLEW_CALLS_DURATION, step + timed)),
        [CLEW_FIELD_WILDCARD] = type == CLEW_READ ? clew_int(0) : clew_nil(),
        [CLEW_FIELD_CAPACITY] = type == CLEW_READ ? clew_int(BYTES) : clew_nil(),
    };
    for (guint field = CLEW_FIELD_PID + 1; field < CLEW_N_FIELDS; field++)
        clew_builder_set(builder, field, row, values[field]);
    guint32 start = type == CLEW_WRITE ? SEND : IRECV;
    clew_column_set(&history->details[CLEW_DETAIL_START_CALL], row, clew_int(step + start));
    clew_column_set(&history->details[CLEW_DETAIL_END_CALL], row, clew_int(timed - start));
    return row;
}

static void add_rank(const Ring *ring, guint32 rank, guint32 n_steps) {
    guint32 next = (rank + 1) % ring->n_ranks;
    guint32 previous = (rank + ring->n_ranks - 1) % ring->n_ranks;
    ClewCall first = clew_builder_add_calls(ring->builder, rank, n_steps * CALLS_A_STEP, NULL);
    for (guint32 place = 0; place < n_steps * CALLS_A_STEP; place++)
        set_call(ring, first + place, place, rank);
    for (guint32 step = 0; step < n_steps; step++) {
        ClewCall call = first + step * CALLS_A_STEP;
        clew_pairing_send(ring->pairing, &(ClewChannel){rank, next},
                          add_event(ring, rank, CLEW_WRITE, next, call));
        guint32 read = add_event(ring, rank, CLEW_READ, previous, call);
        clew_builder_set(ring->builder, CLEW_FIELD_POSTED, read, clew_int(2 * (gint64)step));
        clew_pairing_receive(ring->pairing, &(ClewChannel){previous, rank}, read);
    }
}

static void export_ring(guint32 n_ranks, const char *anchor) {
    g_autoptr(ClewBuilder) builder = clew_builder_new("ring", "test");
    g_autoptr(ClewPairing) pairing = clew_pairing_new(builder);
    Ring ring = {builder,
                 pairing,
                 n_ranks,
                 {{clew_intern("MPI_Irecv"), clew_intern("ring.c:11")},
                  {clew_intern("MPI_Send"), clew_intern("ring.c:12")},
                  {clew_intern("MPI_Wait"), clew_intern("ring.c:13")}}};
    for (guint i = 0; i < CALLS_A_STEP; i++)
        ring.numbers[i] = clew_builder_call_site(builder, ring.sites[i]);
    clew_builder_use_nanoseconds(builder);
    for (guint32 rank = 0; rank < n_ranks; rank++)
        add_rank(&ring, rank, N_EVENTS / 2 / n_ranks);
    g_autoptr(ClewHistory) history = clew_builder_finish(builder, CLEW_CYCLES_REFUSE, NULL, NULL);
    clew_history_settle_waits(history);
    g_assert_true(clew_export_otf2(history, anchor, NULL, NULL));
}

static void bench_export(gconstpointer n_ranks) {
    g_autofree char *loop = test_build_path("tests/scale/bare-otf2");
    export_ring(GPOINTER_TO_UINT(n_ranks), "ring.otf2");
    g_auto(Measure) clew = measure_clew(N_RUNS, "info", "ring.otf2");
    g_auto(Measure) peer = measure_command(N_RUNS, (const char *const[]){loop, "ring.otf2", NULL});
    g_print("# Clew %.2f s, a bare loop over libotf2 %.2f s\n", clew.seconds, peer.seconds);
    g_assert_cmpstr(peer.out, ==, "5120000 Writes in 46080000 records\n");
    assert_contains(clew.out, "5120000 Writes, 5120000 Reads");
    assert_contains(clew.out, "Unpaired   none");
    hold_to("time against the loop's", clew.seconds / peer.seconds, 1.5);
    hold_to("megabytes", clew.megabytes, 600);
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_set_nonfatal_assertions();
    g_test_add_data_func("/archives/2-ranks", GUINT_TO_POINTER(2), bench_export);
    g_test_add_data_func("/archives/1024-ranks", GUINT_TO_POINTER(1024), bench_export);
    return test_run();
}
