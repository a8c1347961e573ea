#include "otf2-fixture.h"

#include "base/io/files.h"
#include "formats/formats.h"

static const char *const strings[N_STRINGS] = {
    "main",
    "MPI_Send() C",
    "mpi_recv_",
    "MPI_Irecv",
    "MPI_Waitall",
    "MPI_Bcast",
    "MPI_Sendrecv",
    "MPI_Ibarrier",
    "MPI_Allreduce",
    "MPI_Pcontrol",
    "halo",
    "MPI_Win_post",
    "MPI_Win_start",
    "MPI_Win_complete",
    "MPI_Win_test",
    "MPI_Win_flush",
    "MPI_Fetch_and_op",
    "MPI_File_write_all",
    "",
    "/src/app.c",
    "MPI_COMM_WORLD",
    "node7",
};

static OTF2_FlushType flush(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                            OTF2_LocationRef location G_GNUC_UNUSED, void *caller G_GNUC_UNUSED,
                            bool final G_GNUC_UNUSED) {
    return OTF2_FLUSH;
}

OTF2_LocationRef location_of(guint thread) {
    return thread == N_RANKS ? SECOND_THREAD : 900 - 100 * thread;
}

Fixture begin_archive(void) {
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = flush};
    clew_remove_tree("run");
    Fixture fixture = {OTF2_Archive_Open("run", "app", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                         OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX,
                                         OTF2_COMPRESSION_NONE)};
    OTF2_Archive_SetFlushCallbacks(fixture.archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(fixture.archive);
    OTF2_Archive_OpenEvtFiles(fixture.archive);
    for (guint i = 0; i <= N_RANKS; i++) {
        fixture.threads[i] = OTF2_Archive_GetEvtWriter(fixture.archive, location_of(i));
        OTF2_EvtWriter_Enter(fixture.threads[i], NULL, 1000, MAIN);
    }
    return fixture;
}

static void define_group(OTF2_GlobalDefWriter *out, OTF2_GroupRef id, OTF2_GroupType type,
                         guint32 n, const uint64_t *members) {
    OTF2_GlobalDefWriter_WriteGroup(out, id, EMPTY, type, OTF2_PARADIGM_MPI, 0, n, members);
}

static void define_comms(OTF2_GlobalDefWriter *out, gboolean lists_wrong_locations) {
    define_group(out, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS, N_RANKS,
                 lists_wrong_locations ? (uint64_t[]){700, 700, 700} : (uint64_t[]){900, 800, 700});
    define_group(out, 0, OTF2_GROUP_TYPE_COMM_GROUP, N_RANKS, (uint64_t[]){0, 1, 2});
    define_group(out, 1, OTF2_GROUP_TYPE_COMM_GROUP, 2, (uint64_t[]){2, 0});
    define_group(out, 2, OTF2_GROUP_TYPE_COMM_SELF, 0, NULL);
    define_group(out, 3, OTF2_GROUP_TYPE_COMM_GROUP, 1, (uint64_t[]){1});
    OTF2_GlobalDefWriter_WriteComm(out, WORLD, WORLD_NAME, 0, OTF2_UNDEFINED_COMM, 0);
    OTF2_GlobalDefWriter_WriteComm(out, REVERSED, EMPTY, 1, WORLD, 0);
    OTF2_GlobalDefWriter_WriteComm(out, SELF, EMPTY, 2, WORLD, 0);
    OTF2_GlobalDefWriter_WriteInterComm(out, INTER, EMPTY, 1, 3, WORLD, 0);
    OTF2_GlobalDefWriter_WriteInterComm(out, SELF_FIRST, EMPTY, 2, 1, WORLD, 0);
    OTF2_GlobalDefWriter_WriteInterComm(out, TWO_SELVES, EMPTY, 2, 2, WORLD, 0);
    OTF2_GlobalDefWriter_WriteRmaWin(out, WORLD, EMPTY, WORLD, 0);
    for (guint32 rank = 0; rank < N_RANKS; rank++)
        OTF2_GlobalDefWriter_WriteIoHandle(out, rank, EMPTY, 0, 0, 0, WORLD,
                                           OTF2_UNDEFINED_IO_HANDLE);
}

/* Location i is line 30 + i. The last context is its own caller. */
static void define_contexts(OTF2_GlobalDefWriter *out) {
    OTF2_GlobalDefWriter_WriteAttribute(out, 0, EMPTY, EMPTY, OTF2_TYPE_SOURCE_CODE_LOCATION);
    for (guint32 i = 0; i < 3; i++)
        OTF2_GlobalDefWriter_WriteSourceCodeLocation(out, i, FILE_NAME, 30 + i);
    OTF2_GlobalDefWriter_WriteCallingContext(out, 0, MAIN, 0, OTF2_UNDEFINED_CALLING_CONTEXT);
    OTF2_GlobalDefWriter_WriteCallingContext(out, 1, HALO, 1, 0);
    OTF2_GlobalDefWriter_WriteCallingContext(out, 2, SEND, OTF2_UNDEFINED_SOURCE_CODE_LOCATION, 1);
    OTF2_GlobalDefWriter_WriteCallingContext(out, 3, HALO, 1, 3);
}

/* A tick is a millisecond, and time starts at tick 1000. */
ClewHistory *end_archive(Fixture *fixture, gboolean has_mpi) {
    for (guint i = 0; i <= N_RANKS; i++)
        OTF2_Archive_CloseEvtWriter(fixture->archive, fixture->threads[i]);
    OTF2_Archive_CloseEvtFiles(fixture->archive);
    OTF2_GlobalDefWriter *out = OTF2_Archive_GetGlobalDefWriter(fixture->archive);
    OTF2_GlobalDefWriter_WriteClockProperties(out, 1000, 1000, 9000, OTF2_UNDEFINED_TIMESTAMP);
    for (guint32 i = 0; i < N_STRINGS; i++)
        OTF2_GlobalDefWriter_WriteString(out, i, strings[i]);
    for (guint32 i = 0; i < N_REGIONS; i++)
        OTF2_GlobalDefWriter_WriteRegion(out, i, i, i, EMPTY, OTF2_REGION_ROLE_FUNCTION,
                                         i == MAIN ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER, 0,
                                         FILE_NAME, 12, 80);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, EMPTY, EMPTY, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 1, HOST, EMPTY, 0);
    for (guint32 i = 0; i < N_RANKS; i++)
        OTF2_GlobalDefWriter_WriteLocationGroup(out, 9 - i, EMPTY, OTF2_LOCATION_GROUP_TYPE_PROCESS,
                                                1, OTF2_UNDEFINED_LOCATION_GROUP);
    for (guint32 i = 0; i <= N_RANKS; i++)
        OTF2_GlobalDefWriter_WriteLocation(out, location_of(i), EMPTY,
                                           OTF2_LOCATION_TYPE_CPU_THREAD, 0, 9 - i % N_RANKS);
    define_contexts(out);
    if (has_mpi)
        define_comms(out, fixture->lists_wrong_locations);
    OTF2_Archive_Close(fixture->archive);
    return open_history("run/app.otf2");
}

void send_at(OTF2_EvtWriter *out, guint64 time, guint32 to, OTF2_CommRef comm, guint32 tag) {
    CALL(out, SEND, time, time + 1, OTF2_EvtWriter_MpiSend(out, NULL, time, to, comm, tag, 8));
}

void receive_at(OTF2_EvtWriter *out, guint64 time, guint32 from, OTF2_CommRef comm, guint32 tag) {
    CALL(out, RECV, time, time + 500,
         OTF2_EvtWriter_MpiRecv(out, NULL, time + 500, from, comm, tag, 8));
}

void post_at(OTF2_EvtWriter *out, guint64 time, guint64 request) {
    CALL(out, IRECV, time, time, OTF2_EvtWriter_MpiIrecvRequest(out, NULL, time, request));
}

void collective_at(OTF2_EvtWriter *out, guint64 time, OTF2_CollectiveOp op, OTF2_CommRef comm,
                   guint32 root) {
    CALL(out, op == OTF2_COLLECTIVE_OP_BCAST ? BCAST : ALLREDUCE, time, time,
         OTF2_EvtWriter_MpiCollectiveEnd(out, NULL, time, op, comm, root, 4, 4));
}

void assert_partners(const ClewHistory *history, const char *expected) {
    g_autofree char *partners = list_partners(history);
    g_assert_cmpstr(partners, ==, expected);
}

void assert_survives_exports(const ClewHistory *history) {
    static const char *const outputs[] = {"ring.csv", "ring.otf2", "ring.clewz"};
    for (gsize i = 0; i < G_N_ELEMENTS(outputs); i++) {
        assert_exports("run", "--with-command", "-o", outputs[i]);
        g_autoptr(ClewHistory) again = open_history(outputs[i]);
        assert_same_history(history, again);
        if (i > 0)
            assert_same_calls(history, again);
    }
    g_free(print_otf2("ring.otf2"));
}
