/* A workload as an OTF2 archive, laid out as Score-P writes one. */
#include "workloads.h"

#include <otf2/otf2.h>

enum { SEND, RECEIVE, COLLECTIVE, N_REGIONS, EMPTY = N_REGIONS, WORLD_NAME };
enum { LOCATIONS, RANKS, TICKS_A_CALL = 40000 };

typedef struct {
    OTF2_EvtWriter *out;
    OTF2_TimeStamp time;
    OTF2_CollectiveOp op;
} Writer;

static OTF2_FlushType flush(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                            OTF2_LocationRef location G_GNUC_UNUSED, void *caller G_GNUC_UNUSED,
                            bool final G_GNUC_UNUSED) {
    return OTF2_FLUSH;
}

static void write_call(const Deed *deed, gpointer data) {
    Writer *writer = data;
    OTF2_RegionRef region = deed->type == 'W' ? SEND : deed->type == 'R' ? RECEIVE : COLLECTIVE;
    OTF2_TimeStamp time = writer->time += TICKS_A_CALL;
    OTF2_EvtWriter_Enter(writer->out, NULL, time, region);
    if (region == SEND) {
        OTF2_EvtWriter_MpiSend(writer->out, NULL, time + 100, deed->peer, 0, deed->tag,
                               deed->bytes);
    } else if (region == RECEIVE) {
        OTF2_EvtWriter_MpiRecv(writer->out, NULL, time + 900, deed->peer, 0, deed->tag,
                               deed->bytes);
    } else {
        OTF2_EvtWriter_MpiCollectiveBegin(writer->out, NULL, time + 100);
        OTF2_EvtWriter_MpiCollectiveEnd(writer->out, NULL, time + 900, writer->op, 0,
                                        OTF2_COLLECTIVE_ROOT_NONE, 8, 8);
    }
    OTF2_EvtWriter_Leave(writer->out, NULL, time + 1000, region);
}

static void write_definitions(OTF2_GlobalDefWriter *out, Workload workload, OTF2_TimeStamp end) {
    const char *const strings[] = {"MPI_Send", "MPI_Recv",
                                   workload.kind == WORKLOAD_ALLTOALL ? "MPI_Alltoall"
                                                                      : "MPI_Allreduce",
                                   "", "MPI_COMM_WORLD"};
    g_autofree uint64_t *ranks = g_new(uint64_t, workload.n_ranks);
    OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000000, 0, end, OTF2_UNDEFINED_TIMESTAMP);
    for (guint i = 0; i < G_N_ELEMENTS(strings); i++)
        OTF2_GlobalDefWriter_WriteString(out, i, strings[i]);
    for (guint i = 0; i < N_REGIONS; i++)
        OTF2_GlobalDefWriter_WriteRegion(out, i, i, i, EMPTY, OTF2_REGION_ROLE_FUNCTION,
                                         OTF2_PARADIGM_MPI, 0, EMPTY, 0, 0);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, EMPTY, EMPTY, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (guint rank = 0; rank < workload.n_ranks; rank++) {
        ranks[rank] = rank;
        OTF2_GlobalDefWriter_WriteLocationGroup(out, rank, EMPTY, OTF2_LOCATION_GROUP_TYPE_PROCESS,
                                                0, OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(out, rank, EMPTY, OTF2_LOCATION_TYPE_CPU_THREAD, 0,
                                           rank);
    }
    OTF2_GlobalDefWriter_WriteGroup(out, LOCATIONS, EMPTY, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                    OTF2_PARADIGM_MPI, 0, workload.n_ranks, ranks);
    OTF2_GlobalDefWriter_WriteGroup(out, RANKS, EMPTY, OTF2_GROUP_TYPE_COMM_GROUP,
                                    OTF2_PARADIGM_MPI, 0, workload.n_ranks, ranks);
    OTF2_GlobalDefWriter_WriteComm(out, 0, WORLD_NAME, RANKS, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
}

void workload_write_archive(Workload workload, const char *path) {
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = flush};
    OTF2_Archive *archive = OTF2_Archive_Open(
        path, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_EVENTS_DEFAULT,
        workload.n_steps ? OTF2_CHUNK_SIZE_DEFINITIONS_DEFAULT : OTF2_CHUNK_SIZE_MAX,
        OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_TimeStamp end = 0;
    for (guint rank = 0; workload.n_steps > 0 && rank < workload.n_ranks; rank++) {
        Writer writer = {OTF2_Archive_GetEvtWriter(archive, rank), rank % 7,
                         workload.kind == WORKLOAD_ALLTOALL ? OTF2_COLLECTIVE_OP_ALLTOALL
                                                            : OTF2_COLLECTIVE_OP_ALLREDUCE};
        workload_play(workload, rank, write_call, &writer);
        OTF2_Archive_CloseEvtWriter(archive, writer.out);
        end = MAX(end, writer.time + TICKS_A_CALL);
    }
    OTF2_Archive_CloseEvtFiles(archive);
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), workload, end);
    g_assert_cmpint(OTF2_Archive_Close(archive), ==, OTF2_SUCCESS);
}
