/* OTF2 archives, written here as other tools write them. */
#include "base/io/files.h"
#include "formats/formats.h"
#include "history/locations.h"
#include "otf2-fixture.h"

#include <glib/gstdio.h>

static ClewHistory *write_ranks_and_threads(void) {
    Fixture fixture = begin_archive();
    OTF2_EvtWriter **out = fixture.threads;
    send_at(out[0], 1100, 0, REVERSED, 1);
    send_at(out[N_RANKS], 1200, 1, WORLD, 2);
    send_at(out[0], 1300, 0, INTER, 3);
    receive_at(out[1], 1000, 0, WORLD, 2);
    receive_at(out[1], 2000, 1, INTER, 3);
    receive_at(out[2], 1000, 1, REVERSED, 1);
    return end_archive(&fixture, TRUE);
}

static void test_ranks_and_threads(void) {
    g_autoptr(ClewHistory) history = write_ranks_and_threads();
    g_autoptr(ClewHistory) by_folder = open_history("run");
    assert_same_history(history, by_folder);
    assert_field(history, "pid", "0 0 0 1 1 2");
    assert_field(history, "thread", "0 1 0 0 0 0");
    assert_field(history, "peer", "2 1 1 0 0 0");
    assert_field(history, "comm", "comm6 world comm8 world comm8 comm6");
    assert_field(history, "call", "MPI_Send MPI_Send MPI_Send MPI_Recv MPI_Recv MPI_Recv");
    assert_field(history, "time", "0.1 0.2 0.3 0 1 0");
    assert_field(history, "wait", "0 0 0 0.2 0 0.1");
    assert_partners(history, "5 3 4 1 2 0");
    g_assert_cmpstr(clew_history_text(history, CLEW_FIELD_SITE, 0), ==, "app.c:12");
    g_assert_cmpstr(clew_quark_text(history->processes[2].host), ==, "node7");
    g_assert_cmpuint(history->gaps->len, ==, 0);
}

/* The ranks then go by process, which here is the reverse of the fixture's order. */
static void test_wrong_list_of_ranks(void) {
    Fixture fixture = begin_archive();
    fixture.lists_wrong_locations = TRUE;
    send_at(fixture.threads[2], 1100, 1, WORLD, 0);
    receive_at(fixture.threads[1], 1100, 0, WORLD, 0);
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_field(history, "pid", "0 1");
    assert_partners(history, "1 0");
}

/* Receives pair in the order of posting, though they complete in the other. */
static void test_requests(void) {
    Fixture fixture = begin_archive();
    OTF2_EvtWriter **out = fixture.threads;
    OTF2_EvtWriter_MpiIsend(out[0], NULL, 1050, 1, WORLD, 0, 8, 4);
    OTF2_EvtWriter_MpiRequestCancelled(out[0], NULL, 1060, 4);
    send_at(out[0], 1100, 1, WORLD, 0);
    send_at(out[0], 1200, 1, WORLD, 0);
    for (guint64 request = 1; request <= 3; request++)
        post_at(out[1], 1010, request);
    OTF2_EvtWriter_MpiRequestCancelled(out[1], NULL, 1020, 1);
    CALL(out[1], WAITALL, 1050, 1300,
         (OTF2_EvtWriter_MpiIrecv(out[1], NULL, 1290, 0, WORLD, 0, 8, 3),
          OTF2_EvtWriter_MpiIrecv(out[1], NULL, 1295, 0, WORLD, 0, 8, 2)));
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_partners(history, "3 2 1 0");
    assert_field(history, "posted", "0 1 0 0");
    assert_field(history, "duration", "0.001 0.001 0.25 0");
    g_assert_cmpuint(history->gaps->len, ==, 0);
}

static void test_collectives(void) {
    Fixture fixture = begin_archive();
    for (guint rank = 0; rank < N_RANKS; rank++) {
        OTF2_EvtWriter *out = fixture.threads[rank];
        CALL(out, IBARRIER, 1100, 1100,
             OTF2_EvtWriter_NonBlockingCollectiveRequest(out, NULL, 1100, 1));
        collective_at(out, 1150, OTF2_COLLECTIVE_OP_CREATE_HANDLE, WORLD,
                      OTF2_COLLECTIVE_ROOT_NONE);
        collective_at(out, 1200, OTF2_COLLECTIVE_OP_BCAST, rank == 1 ? SELF : REVERSED, 0);
        collective_at(out, 1300, OTF2_COLLECTIVE_OP_ALLREDUCE, SELF, OTF2_COLLECTIVE_ROOT_NONE);
        OTF2_EvtWriter_NonBlockingCollectiveComplete(out, NULL, 1400, OTF2_COLLECTIVE_OP_BARRIER,
                                                     WORLD, OTF2_COLLECTIVE_ROOT_NONE, 0, 0, 1);
    }
    CALL(fixture.threads[2], PCONTROL, 1500, 1500, 0);
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_field(history, "type", "R C C M C C M C C P");
    assert_field(history, "peer", "2 nil nil 1 nil nil 2 nil nil nil");
    assert_field(history, "posted", "0 1 0 0 1 0 0 1 0 3");
    assert_partners(history, "6 - 5,8 - - 2,8 0 - 2,5 -");
}

static void test_gaps(void) {
    Fixture fixture = begin_archive();
    OTF2_EvtWriter **out = fixture.threads;
    send_at(out[0], 1100, 1, WORLD, 0);
    send_at(out[0], 1200, 2, WORLD, 0);
    send_at(out[0], 1300, 0, UNDEFINED, 0);
    send_at(out[0], 1400, 2, REVERSED, 0);
    CALL(out[0], SEND, 1500, 1500, 0);
    CALL(out[0], POST, 1600, 1600, 0);
    post_at(out[1], 1100, 9);
    CALL(out[2], IBARRIER, 1100, 1100, 0);
    OTF2_EvtWriter_Leave(out[2], NULL, 1200, WAITALL);
    OTF2_EvtWriter_Enter(out[2], NULL, 1300, ALLREDUCE);
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    static const char *const reasons[] = {"not defined", "outside", "one-sided", "completion",
                                          "non-blocking"};
    for (gsize i = 0; i < G_N_ELEMENTS(reasons); i++)
        g_assert_cmpuint(count_gaps(history, reasons[i]), ==, 1);
    g_assert_cmpuint(history->gaps->len, ==, G_N_ELEMENTS(reasons));
    /* Rank 1 may have read its message, but rank 2 surely did not. */
    assert_field(history, "uncertain", "1 0");
    g_assert_cmpuint(history->pending->len, ==, 1);
    g_assert_cmpstr(clew_history_text(history, CLEW_FIELD_OP, history->n_events), ==, "allreduce");
}

static void test_without_mpi(void) {
    Fixture fixture = begin_archive();
    g_autoptr(ClewHistory) history = end_archive(&fixture, FALSE);
    g_auto(TestResult) info = test_clew("info", "run");
    g_assert_cmpint(info.status, ==, 0);
    assert_contains(info.out, "no MPI communication");
    g_assert_cmpuint(history->n_procs, ==, N_RANKS);
    assert_exports("run", "--with-command", "-o", "empty.csv");
    g_autoptr(ClewHistory) table = open_history("empty.csv");
    assert_same_history(history, table);
}

static void test_missing_files(void) {
    clew_history_unref(write_ranks_and_threads());
    g_assert_no_errno(g_remove("run/app/800.evt"));
    g_autoptr(ClewHistory) history = open_history("run");
    g_assert_cmpuint(count_gaps(history, "missing"), ==, 1);
    assert_field(history, "uncertain", "0 1 1 0");
    g_assert_no_errno(g_remove("run/app.def"));
    g_auto(TestResult) info = test_clew("info", "run");
    g_assert_cmpint(info.status, ==, 2);
    g_assert_cmpuint(count_text(info.err, "\n"), ==, 1);
    assert_contains(info.err, "run: the .def file beside the anchor cannot be read");
    g_assert_no_errno(g_rename("run/app.otf2", "run/anchor"));
    g_autofree char *message = refusal_of("run/anchor");
    assert_contains(message, "must be named NAME.otf2");
}

/* Rank 1 numbers the communicators in its own way. The tag is written as the bytes of the mark that
 * ends a file, and one more. */
static void write_with_local_definitions(gboolean maps) {
    enum { TAG = 0x301 };
    Fixture fixture = begin_archive();
    OTF2_EvtWriter **out = fixture.threads;
    send_at(out[0], 1100, 1, WORLD, TAG);
    send_at(out[0], 1200, 0, INTER, TAG);
    receive_at(out[1], 1000, 1, maps ? WORLD : INTER, TAG);
    receive_at(out[1], 2000, 0, maps ? INTER : WORLD, TAG);
    OTF2_Archive_OpenDefFiles(fixture.archive);
    for (guint i = 0; i <= N_RANKS; i++) {
        OTF2_DefWriter *writer = OTF2_Archive_GetDefWriter(fixture.archive, location_of(i));
        OTF2_IdMap *map = OTF2_IdMap_Create(OTF2_ID_MAP_SPARSE, 3);
        OTF2_IdMap_AddIdPair(map, TAG, TAG);
        if (i == 1) {
            OTF2_IdMap_AddIdPair(map, WORLD, INTER);
            OTF2_IdMap_AddIdPair(map, INTER, WORLD);
        }
        if (maps)
            OTF2_DefWriter_WriteMappingTable(writer, OTF2_MAPPING_COMM, map);
        OTF2_IdMap_Free(map);
        OTF2_Archive_CloseDefWriter(fixture.archive, writer);
    }
    OTF2_Archive_CloseDefFiles(fixture.archive);
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_partners(history, "3 2 1 0");
    g_assert_cmpuint(history->gaps->len, ==, 0);
}

static void assert_rank_1_is_lost(void) {
    g_autoptr(ClewHistory) history = open_history("run");
    g_assert_cmpuint(count_gaps(history, "missing, cut off"), ==, 1);
    assert_field(history, "uncertain", "1 1");
}

static void test_missing_local_definitions(void) {
    write_with_local_definitions(TRUE);
    g_assert_no_errno(g_remove("run/app/800.def"));
    assert_rank_1_is_lost();

    write_with_local_definitions(FALSE);
    g_assert_no_errno(g_remove("run/app/800.def"));
    g_autoptr(ClewHistory) history = open_history("run");
    assert_partners(history, "3 2 1 0");
    g_assert_cmpuint(count_gaps(history, "as empty as the others"), ==, 1);
}

/* Rank 0's second collective must not be taken for its first. */
static void test_collectives_of_a_lost_thread(void) {
    Fixture fixture = begin_archive();
    for (guint i = 0; i < 2 * N_RANKS; i++)
        collective_at(fixture.threads[i == 0 ? N_RANKS : i % N_RANKS], 1100 + i,
                      OTF2_COLLECTIVE_OP_ALLREDUCE, WORLD, OTF2_COLLECTIVE_ROOT_NONE);
    clew_history_unref(end_archive(&fixture, TRUE));
    g_assert_no_errno(g_remove("run/app/7.evt"));
    g_autoptr(ClewHistory) history = open_history("run");
    assert_partners(history, "- 3 4 1 2");
    assert_field(history, "uncertain", "1 0 0 0 0");
}

static void test_score_p_without_local_definitions(void) {
    Fixture fixture = begin_archive();
    OTF2_Archive_SetCreator(fixture.archive, "Score-P 7.1");
    send_at(fixture.threads[0], 1100, 1, WORLD, 0);
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    g_assert_cmpuint(history->n_events, ==, 0);
    g_assert_cmpuint(count_gaps(history, "missing"), ==, N_RANKS + 1);
}

static void test_cut_files(void) {
    static const char *const paths[] = {"run/app/800.evt", "run/app/800.def", "run/app.def",
                                        "run/app.otf2"};
    write_with_local_definitions(TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autofree char *data = NULL;
        gsize size = 0;
        g_assert_true(g_file_get_contents(paths[i], &data, &size, NULL));
        /* An anchor's last byte says nothing. */
        for (gsize length = 0; length < size - (gsize)g_str_has_suffix(paths[i], "otf2");
             length++) {
            test_write_bytes(paths[i], data, length);
            if (g_str_has_prefix(paths[i], "run/app/"))
                assert_rank_1_is_lost();
            else
                g_free(refusal_of("run/app.otf2"));
        }
        test_write_bytes(paths[i], data, size);
    }
}

/* Records whose length is not written in the usual way are no sign of a cut. */
static void test_odd_records(void) {
    static const OTF2_StringRef arguments[300];
    Fixture fixture = begin_archive();
    OTF2_EvtWriter *out = fixture.threads[0];
    OTF2_EvtWriter_ProgramBegin(out, NULL, 1000, MAIN, G_N_ELEMENTS(arguments), arguments);
    CALL(out, OTF2_UNDEFINED_REGION, 1000, 1000, 0);
    OTF2_EvtWriter_MpiIsendComplete(out, NULL, 1000, G_MAXUINT64);
    OTF2_EvtWriter_MpiIrecvRequest(out, NULL, 1000, G_MAXUINT64);
    OTF2_EvtWriter_MpiRequestTest(out, NULL, 1000, G_MAXUINT64);
    OTF2_EvtWriter_MpiRequestCancelled(out, NULL, 1000, G_MAXUINT64);
    OTF2_EvtWriter_NonBlockingCollectiveRequest(out, NULL, 1000, G_MAXUINT64);
    G_GNUC_BEGIN_IGNORE_DEPRECATIONS
    OTF2_EvtWriter_OmpFork(out, NULL, 1000, G_MAXUINT32);
    OTF2_EvtWriter_OmpTaskCreate(out, NULL, 1000, G_MAXUINT64);
    OTF2_EvtWriter_OmpTaskSwitch(out, NULL, 1000, G_MAXUINT64);
    OTF2_EvtWriter_OmpTaskComplete(out, NULL, 1000, G_MAXUINT64);
    G_GNUC_END_IGNORE_DEPRECATIONS
    send_at(out, 1100, 1, WORLD, 0);
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_field(history, "peer", "1");
}

static void test_anchor_with_endless_properties(void) {
    enum { TOP_OF_COUNT = 52 };
    g_autofree char *data = NULL;
    gsize size = 0;
    clew_history_unref(write_ranks_and_threads());
    g_assert_true(g_file_get_contents("run/app.otf2", &data, &size, NULL));
    data[TOP_OF_COUNT] = 0x4f;
    test_write_bytes("run/app.otf2", data, size);
    g_autofree char *message = refusal_of("run");
    g_assert_cmpstr(message, ==, "run: the OTF2 anchor is damaged");
}

static void test_cut_long_file(void) {
    enum { N_SENDS = 30000 };
    Fixture fixture = begin_archive();
    for (guint32 i = 0; i < N_SENDS; i++)
        send_at(fixture.threads[0], 1000 + 2 * i, 1, WORLD, i);
    clew_history_unref(end_archive(&fixture, TRUE));
    g_assert_no_errno(truncate("run/app/900.evt", OTF2_CHUNK_SIZE_MIN * 5 / 2));
    g_autoptr(ClewHistory) history = open_history("run");
    g_assert_cmpuint(count_gaps(history, "read up to the damage"), ==, 1);
    g_assert_cmpuint(history->n_events, >, N_SENDS / 4);
    for (ClewEvent event = 0; event < history->n_events; event++)
        g_assert_cmpint(clew_history_get(history, CLEW_FIELD_TAG, event).integer, ==, event);
}

enum { N_RING_STEPS = 20, N_RING_MESSAGES = N_RING_STEPS * N_RANKS };

/* Each step passes a message round the ring without blocking, and ends in two collectives. */
static void write_ring_step(OTF2_EvtWriter *out, guint32 rank, guint32 step, gboolean completes) {
    guint64 time = 1100 + 100 * step;
    post_at(out, time, 1 + 2 * step);
    CALL(out, SEND, time + 1, time + 2,
         OTF2_EvtWriter_MpiIsend(out, NULL, time + 1, (rank + 1) % N_RANKS, WORLD, 0, 8, 2 * step));
    OTF2_EvtWriter_Enter(out, NULL, time + 3, WAITALL);
    if (completes) {
        OTF2_EvtWriter_MpiIsendComplete(out, NULL, time + 4, 2 * step);
        OTF2_EvtWriter_MpiIrecv(out, NULL, time + 4, (rank + N_RANKS - 1) % N_RANKS, WORLD, 0, 8,
                                1 + 2 * step);
    } else {
        CALL(out, SENDRECV, time + 4, time + 4, 0);
    }
    OTF2_EvtWriter_Leave(out, NULL, time + 5, WAITALL);
    collective_at(out, time + 10, OTF2_COLLECTIVE_OP_BCAST, WORLD, step % N_RANKS);
    collective_at(out, time + 20, OTF2_COLLECTIVE_OP_ALLREDUCE, WORLD, OTF2_COLLECTIVE_ROOT_NONE);
}

static ClewHistory *write_ring(gboolean completes) {
    Fixture fixture = begin_archive();
    for (guint32 rank = 0; rank < N_RANKS; rank++) {
        OTF2_EvtWriter *out = fixture.threads[rank];
        OTF2_EvtWriter_ProgramBegin(out, NULL, 1000, MAIN, 1, (OTF2_StringRef[]){FILE_NAME});
        OTF2_EvtWriter_MeasurementOnOff(out, NULL, 1010, OTF2_MEASUREMENT_OFF);
        OTF2_EvtWriter_MeasurementOnOff(out, NULL, 1020, OTF2_MEASUREMENT_ON);
        for (guint32 step = 0; step < N_RING_STEPS; step++)
            write_ring_step(out, rank, step, completes);
    }
    return end_archive(&fixture, TRUE);
}

static void test_whole_program(void) {
    g_autoptr(ClewHistory) history = write_ring(TRUE);
    g_autofree char *out = test_query_history(
        history, "pch step = W R_p2p (M + R_bcast) C_allreduce onall PROCS\n"
                 "match run = < step+ > END\n"
                 "print count(step); print sum(bytes(W)); print count(M); print all(closed(step))");
    g_assert_true(g_str_has_prefix(out, "Match succeeded."));
    g_assert_true(g_str_has_suffix(out, "\n20\n480\n20\n1\n"));
    g_assert_cmpstr(history->command, ==, "main /src/app.c");
    g_assert_cmpuint(count_gaps(history, "switched off"), ==, N_RANKS);
    assert_survives_exports(history);
}

/* Some tools record neither the completion of a receive nor the messages of MPI_Sendrecv. */
static void test_program_without_completions(void) {
    g_autoptr(ClewHistory) history = write_ring(FALSE);
    guint n_uncertain = 0;
    for (ClewEvent event = 0; event < history->n_events; event++)
        n_uncertain += (history->flags[event] & CLEW_FLAG_UNCERTAIN) != 0;
    g_assert_cmpuint(n_uncertain, ==, N_RING_MESSAGES);
    g_assert_cmpuint(count_gaps(history, "completion"), ==, N_RING_MESSAGES);
    g_assert_cmpuint(count_gaps(history, "MPI_Sendrecv calls"), ==, N_RING_MESSAGES);
    assert_survives_exports(history);
}

static void assert_calls(const ClewHistory *history, const char *expected) {
    g_autofree char *calls = list_calls(history);
    g_assert_cmpstr(calls, ==, expected);
}

/* Calls go by their entries, whichever thread made them, and an export keeps them all. */
static void test_calls(void) {
    Fixture fixture = begin_archive();
    OTF2_EvtWriter **out = fixture.threads;
    post_at(out[0], 1010, 1);
    CALL(out[0], SEND, 1020, 1021, OTF2_EvtWriter_MpiIsend(out[0], NULL, 1020, 1, WORLD, 0, 8, 2));
    CALL(out[0], RECV, 1030, 1090, 0);
    CALL(out[N_RANKS], WAITALL, 1025, 1060,
         (OTF2_EvtWriter_MpiIsendComplete(out[N_RANKS], NULL, 1060, 2),
          OTF2_EvtWriter_MpiIrecv(out[N_RANKS], NULL, 1060, 1, WORLD, 0, 8, 1)));
    OTF2_EvtWriter_MpiSend(out[1], NULL, 1040, 0, WORLD, 0, 8);
    receive_at(out[1], 1041, 0, WORLD, 0);
    OTF2_EvtWriter_Enter(out[1], NULL, 1600, RECV);
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_calls(history, "0 MPI_Irecv 0 10000000 0\n0 MPI_Send 0 20000000 1000000\n"
                          "0 MPI_Waitall 1 25000000 35000000\n0 MPI_Recv 0 30000000 60000000\n"
                          "1 unknown call 0 40000000 0\n1 MPI_Recv 0 41000000 500000000\n"
                          "1 MPI_Recv 0 600000000 nil\n"
                          "W 1 2 -\nR 0 2 -\nW 4 4 -\nR 5 5 -\nR 6 6 -\n");
    assert_field(history, "wait", "0 0.016 0 0");
    assert_survives_exports(history);
}

static void test_stacks(void) {
    Fixture fixture = begin_archive();
    OTF2_EvtWriter **out = fixture.threads;
    OTF2_AttributeList *attributes = OTF2_AttributeList_New();
    send_at(out[0], 1010, 1, WORLD, 0);
    OTF2_EvtWriter_Enter(out[0], NULL, 1020, HALO);
    OTF2_AttributeList_AddSourceCodeLocationRef(attributes, 0, 2);
    OTF2_EvtWriter_Enter(out[0], attributes, 1020, SEND);
    OTF2_EvtWriter_MpiSend(out[0], NULL, 1020, 1, WORLD, 0, 8);
    OTF2_EvtWriter_Leave(out[0], NULL, 1021, SEND);
    OTF2_EvtWriter_Leave(out[0], NULL, 1021, HALO);
    OTF2_EvtWriter_CallingContextEnter(out[0], NULL, 1030, 2, 0);
    OTF2_EvtWriter_MpiSend(out[0], NULL, 1030, 1, WORLD, 0, 8);
    OTF2_EvtWriter_CallingContextLeave(out[0], NULL, 1031, 2);
    OTF2_EvtWriter_CallingContextEnter(out[2], NULL, 1030, 3, 0);
    OTF2_AttributeList_Delete(attributes);
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_field(history, "site", "app.c:12 app.c:32 app.c:31");
    assert_field(history, "callpath", "main main => halo main => halo");
    g_autoptr(GArray) frames =
        clew_stack_frames(history->stacks, clew_history_call_site(history, 2).stack);
    g_assert_cmpuint(frames->len, ==, 2);
    g_assert_cmpuint(g_array_index(frames, ClewStackFrame, 1).line, ==, 30);
    assert_survives_exports(history);
}

/* More requests are open than the reader keeps at hand, and the first never completes. */
static void test_many_open_requests(void) {
    enum { N = 300 };
    Fixture fixture = begin_archive();
    OTF2_EvtWriter **out = fixture.threads;
    for (guint32 i = 0; i <= N; i++)
        post_at(out[1], 1001, i);
    for (guint32 i = 0; i < N; i++) {
        send_at(out[0], 1100 + 2 * i, 1, WORLD, 0);
        CALL(out[1], WAITALL, 2000, 2000,
             OTF2_EvtWriter_MpiIrecv(out[1], NULL, 2000, 0, WORLD, 0, 8, N - i));
    }
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    for (ClewEvent send = 0; send < N; send++)
        g_assert_cmpuint(clew_history_other_end(history, send), ==, 2 * N - 1 - send);
    g_assert_cmpuint(count_gaps(history, "completion"), ==, 1);
    assert_survives_exports(history);
}

static void test_immediate_multicast(void) {
    Fixture fixture = begin_archive();
    for (guint rank = 0; rank < N_RANKS; rank++) {
        OTF2_EvtWriter *out = fixture.threads[rank];
        CALL(out, IBARRIER, 1100, 1100,
             OTF2_EvtWriter_NonBlockingCollectiveRequest(out, NULL, 1100, 1));
        collective_at(out, 1200, OTF2_COLLECTIVE_OP_ALLREDUCE, WORLD, OTF2_COLLECTIVE_ROOT_NONE);
        CALL(out, WAITALL, 1300, 1300,
             OTF2_EvtWriter_NonBlockingCollectiveComplete(out, NULL, 1300, OTF2_COLLECTIVE_OP_BCAST,
                                                          WORLD, 1, 4, 4, 1));
    }
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_field(history, "type", "C R M C C R");
    assert_field(history, "time", "0.2 0.3 0.1 0.2 0.2 0.3");
    assert_partners(history, "3,4 2 1,5 0,4 0,3 2");
    assert_survives_exports(history);
}

static void test_self_sides(void) {
    Fixture fixture = begin_archive();
    OTF2_EvtWriter **out = fixture.threads;
    send_at(out[0], 1100, 0, SELF_FIRST, 1);
    receive_at(out[1], 1100, 1, SELF_FIRST, 1);
    send_at(out[1], 1700, 0, TWO_SELVES, 2);
    receive_at(out[2], 1700, 0, TWO_SELVES, 2);
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_field(history, "peer", "1 0 2 1");
    assert_partners(history, "1 0 3 2");
    g_assert_cmpuint(history->gaps->len, ==, 0);
    assert_survives_exports(history);
}

/* Rank 0 stands by while rank 2 broadcasts. */
static void test_inter_collectives(void) {
    static const guint32 roots[] = {OTF2_COLLECTIVE_ROOT_THIS_GROUP, 0, OTF2_COLLECTIVE_ROOT_SELF};
    Fixture fixture = begin_archive();
    for (guint rank = 0; rank < N_RANKS; rank++) {
        collective_at(fixture.threads[rank], 1100, OTF2_COLLECTIVE_OP_BCAST, INTER, roots[rank]);
        collective_at(fixture.threads[rank], 1200, OTF2_COLLECTIVE_OP_ALLREDUCE, INTER,
                      OTF2_COLLECTIVE_ROOT_NONE);
    }
    g_autoptr(ClewHistory) history = end_archive(&fixture, TRUE);
    assert_field(history, "type", "C R C M C");
    g_assert_cmpuint(g_array_index(history->comms, ClewComm, 0).n_first_group, ==, 2);
    assert_survives_exports(history);
    g_auto(TestResult) sed =
        test_spawn((const char *[]){"sed", "-i", "s/CLEW/XXXX/g", "ring.def", NULL}, "");
    g_autoptr(ClewHistory) plain = open_history("ring.otf2");
    g_autofree char *calls = list_calls(history);
    assert_same_history(history, plain);
    assert_calls(plain, calls);
    g_assert_cmpuint(g_array_index(plain->comms, ClewComm, 0).n_first_group, ==, 2);
}

/* EZTrace 2.0 wrote this archive of the image example on four ranks. */
static void test_written_by_eztrace(void) {
    g_autofree char *path = test_source_path("tests/formats/eztrace");
    g_autoptr(ClewHistory) history = clew_history_open(path, NULL, NULL);
    g_autofree char *output = test_query_history(
        history, "pch level = W @ R W @ R onsome PROCS; match run = < level* > END\n"
                 "with run foreach level print peer(W)");
    g_assert_cmpstr(output, ==,
                    "Match succeeded.\nFound 3 p-chains on {1..3}; using 4 processes.\n"
                    "[0, 1, 2, 3]\n[0, 2]\n");
}

int main(int argc, char **argv) {
    test_init(&argc, &argv);
    g_test_add_func("/otf2/ranks-and-threads", test_ranks_and_threads);
    g_test_add_func("/otf2/wrong-list-of-ranks", test_wrong_list_of_ranks);
    g_test_add_func("/otf2/requests", test_requests);
    g_test_add_func("/otf2/collectives", test_collectives);
    g_test_add_func("/otf2/gaps", test_gaps);
    g_test_add_func("/otf2/without-mpi", test_without_mpi);
    g_test_add_func("/otf2/missing-files", test_missing_files);
    g_test_add_func("/otf2/missing-local-definitions", test_missing_local_definitions);
    g_test_add_func("/otf2/score-p-without-local-definitions",
                    test_score_p_without_local_definitions);
    g_test_add_func("/otf2/collectives-of-a-lost-thread", test_collectives_of_a_lost_thread);
    g_test_add_func("/otf2/odd-records", test_odd_records);
    g_test_add_func("/otf2/cut-files", test_cut_files);
    g_test_add_func("/otf2/anchor-with-endless-properties", test_anchor_with_endless_properties);
    g_test_add_func("/otf2/cut-long-file", test_cut_long_file);
    g_test_add_func("/otf2/whole-program", test_whole_program);
    g_test_add_func("/otf2/without-completions", test_program_without_completions);
    g_test_add_func("/otf2/calls", test_calls);
    g_test_add_func("/otf2/stacks", test_stacks);
    g_test_add_func("/otf2/many-open-requests", test_many_open_requests);
    g_test_add_func("/otf2/immediate-multicast", test_immediate_multicast);
    g_test_add_func("/otf2/self-sides", test_self_sides);
    g_test_add_func("/otf2/inter-collectives", test_inter_collectives);
    g_test_add_func("/otf2/written-by-eztrace", test_written_by_eztrace);
    return test_run();
}
