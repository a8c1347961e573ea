#include "mpi/collectives.h"

#include "mpi/comms.h"
#include "mpi/datatypes.h"
#include "stream/latest-call.h"

typedef struct {
    MPI_Count count;
    uint32_t datatype;
    int64_t datatype_size;
} Total;

/* 0 for none, 1 for the program's own, and from 2 in the order of this list. */
static uint64_t reduction_code(MPI_Op reduction) {
    const MPI_Op predefined[] = {MPI_MAX, MPI_MIN, MPI_SUM,  MPI_PROD, MPI_LAND,   MPI_BAND,
                                 MPI_LOR, MPI_BOR, MPI_LXOR, MPI_BXOR, MPI_MINLOC, MPI_MAXLOC};
    if (reduction == MPI_OP_NULL)
        return 0;
    for (size_t i = 0; i < sizeof predefined / sizeof(MPI_Op); i++)
        if (reduction == predefined[i])
            return i + 2;
    return 1;
}

static MPI_Count count_at(const ClewAmount *amount, int i) {
    return amount->count_size == sizeof(int) ? ((const int *)amount->counts)[i]
                                             : ((const MPI_Count *)amount->counts)[i];
}

static int span_length(ClewSpan span, const ClewCommFacts *comm) {
    switch (span) {
    case CLEW_SPAN_GROUP:
        return comm->size;
    case CLEW_SPAN_PEERS:
        return comm->n_peers;
    case CLEW_SPAN_SOURCES:
        return comm->n_sources;
    case CLEW_SPAN_DESTINATIONS:
        return comm->n_destinations;
    default:
        return 0;
    }
}

/* Parts of different datatypes are added up as bytes. */
static Total add_up(const ClewAmount *amount, const ClewCommFacts *comm, bool is_significant) {
    if (!is_significant || amount->span == CLEW_SPAN_NOTHING)
        return (Total){0, clew_datatype(MPI_DATATYPE_NULL)->number};
    MPI_Count count = amount->count;
    if (amount->span == CLEW_SPAN_OWN && amount->counts)
        count = count_at(amount, comm->rank);
    for (int i = 0; amount->counts && i < span_length(amount->span, comm); i++) {
        MPI_Count part = count_at(amount, i);
        count += amount->datatypes && part > 0
                     ? part * clew_datatype(amount->datatypes[i])->datatype_size
                     : part;
    }
    const ClewEntry *datatype = clew_datatype(amount->datatype);
    return (Total){count, datatype->number, datatype->datatype_size};
}

static int stored_root(const ClewCollective *collective) {
    if (collective->direction == CLEW_AMONG_ALL)
        return CLEW_STREAM_NO_ROOT;
    return collective->root == MPI_ROOT ? CLEW_STREAM_OWN_ROOT : clew_stored_rank(collective->root);
}

static void write_entry(ClewCaller *caller, const ClewEntry *comm_entry,
                        const ClewCollective *collective) {
    uint32_t number = comm_entry->number;
    ClewCommFacts comm = comm_entry->comm;
    int root = stored_root(collective);
    bool is_root = comm.is_inter ? root == CLEW_STREAM_OWN_ROOT : root == comm.rank;
    bool is_leaf = root >= 0 || root == CLEW_STREAM_NO_ROOT;
    Total sent = add_up(&collective->sent, &comm,
                        collective->direction == CLEW_FROM_ROOT ? is_root : is_leaf);
    Total received = add_up(&collective->received, &comm,
                            collective->direction == CLEW_TO_ROOT ? is_root : is_leaf);
    uint8_t *out = clew_begin_entry(caller, 7 * CLEW_NUMBER_BYTES);
    if (!out) {
        clew_latest_set_envelope(number, root, CLEW_STREAM_ANY);
        clew_latest_add_transfer(sent.count, sent.datatype_size);
        clew_latest_add_transfer(received.count, received.datatype_size);
        return;
    }
    out = clew_put_signed(clew_put(out, number), root);
    out = clew_put(out, reduction_code(collective->reduction));
    out = clew_put(clew_put(out, (uint64_t)sent.count), sent.datatype);
    out = clew_put(clew_put(out, (uint64_t)received.count), received.datatype);
    clew_writer_finish(CLEW_RECORD_ENTER, out);
}

void clew_enter_collective(ClewCaller *caller, const ClewCollective *collective) {
    if (!clew_lock())
        return;
    write_entry(caller, clew_comm(collective->comm), collective);
    clew_unlock();
}

void clew_enter_fence(ClewCaller *caller, MPI_Win window) {
    if (!clew_lock())
        return;
    write_entry(caller, clew_window(window), &(ClewCollective){.reduction = MPI_OP_NULL});
    clew_unlock();
}
