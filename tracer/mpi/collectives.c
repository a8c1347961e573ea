#include "mpi/collectives.h"

#include "agreement/parts.h"
#include "mpi/comms.h"
#include "mpi/datatypes.h"
#include "stream/latest-call.h"

#include <stdlib.h>

typedef struct {
    MPI_Count count;
    uint32_t datatype;
    int64_t datatype_size;
} Total;

/* 0 for none, 1 for the program's own, and from 2 in the order of this list. */
uint64_t clew_reduction_code(MPI_Op reduction) {
    const MPI_Op predefined[] = {MPI_MAX,    MPI_MIN,    MPI_SUM,     MPI_PROD, MPI_LAND,
                                 MPI_BAND,   MPI_LOR,    MPI_BOR,     MPI_LXOR, MPI_BXOR,
                                 MPI_MINLOC, MPI_MAXLOC, MPI_REPLACE, MPI_NO_OP};
    if (reduction == MPI_OP_NULL)
        return 0;
    for (size_t i = 0; i < sizeof predefined / sizeof(MPI_Op); i++)
        if (reduction == predefined[i])
            return i + 2;
    return 1;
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
        count = clew_count_at(amount, comm->rank);
    for (int i = 0; amount->counts && i < span_length(amount->span, comm); i++) {
        MPI_Count part = clew_count_at(amount, i);
        count += amount->datatypes && part > 0
                     ? part * clew_datatype(amount->datatypes[i])->datatype_size
                     : part;
    }
    const ClewEntry *datatype = clew_datatype(amount->datatype);
    return (Total){count, datatype->number, datatype->datatype_size};
}

static bool brings_data(const ClewAmount *amount, const Total *total, int peer) {
    if (amount->span != CLEW_SPAN_PEERS || !amount->counts)
        return total->count > 0 && total->datatype_size > 0;
    return clew_count_at(amount, peer) > 0 &&
           (amount->datatypes ? clew_datatype(amount->datatypes[peer])->datatype_size
                              : total->datatype_size) > 0;
}

/* The other ranks that this one gets data from. It has no `ranks` if those are all. */
static ClewRanks find_sources(const ClewAmount *amount, const Total *total,
                              const ClewCommFacts *comm) {
    int own = comm->is_inter ? -1 : comm->rank;
    bool is_even = amount->span != CLEW_SPAN_PEERS;
    int peer = is_even && brings_data(amount, total, 0) ? comm->n_peers : 0;
    while (peer < comm->n_peers && (peer == own || brings_data(amount, total, peer)))
        peer++;
    if (peer == comm->n_peers)
        return (ClewRanks){0};
    ClewRanks sources = clew_new_ranks(0, is_even ? 0 : comm->n_peers);
    for (peer = 0; !is_even && sources.ranks && peer < comm->n_peers; peer++)
        if (peer != own && brings_data(amount, total, peer))
            sources.ranks[sources.n++] = peer;
    return sources;
}

static int stored_root(const ClewFunction *function, int root) {
    if (!clew_has_root(function))
        return CLEW_STREAM_NO_ROOT;
    return root == MPI_ROOT ? CLEW_STREAM_OWN_ROOT : clew_stored_rank(root);
}

/* Only the root of a collective that has one may have its own part in place. */
static bool has_own_part(const ClewAmount *amount, int root, bool is_root) {
    return root == CLEW_STREAM_NO_ROOT || (root >= 0 && (is_root || amount->span != CLEW_SPAN_OWN));
}

static void write_entry(ClewCaller *caller, const ClewCollective *collective) {
    const ClewFunction *function = caller->type->function;
    const ClewAmount *outgoing = &collective->sent;
    const ClewAmount *incoming = &collective->received;
    ClewEntry object = *(CLEW_USUALLY(function->object == CLEW_OBJECT_COMM)
                             ? clew_comm((MPI_Comm)collective->handle)
                             : clew_object(function->object, collective->handle));
    const ClewCommFacts *comm = &object.comm;
    int root = stored_root(function, collective->root);
    bool is_root = comm->is_inter ? root == CLEW_STREAM_OWN_ROOT : root == comm->rank;
    bool spreads = function->flow == CLEW_FLOW_FROM_ROOT;
    bool gathers = function->flow == CLEW_FLOW_TO_ROOT;
    Total sent = add_up(outgoing, comm, spreads ? is_root : has_own_part(outgoing, root, is_root));
    Total received =
        add_up(incoming, comm, gathers ? is_root : has_own_part(incoming, root, is_root));
    bool hears_all = incoming->span != CLEW_SPAN_NOTHING &&
                     (gathers ? is_root : function->flow == CLEW_FLOW_ALL);
    ClewRanks sources = hears_all ? find_sources(incoming, &received, comm) : (ClewRanks){0};
    uint8_t *out = clew_begin_entry(caller, (10 + (size_t)sources.n) * CLEW_NUMBER_BYTES);
    if (out) {
        out = clew_put_signed(clew_put(out, object.number), root);
        out = clew_put(out, clew_reduction_code(collective->reduction));
        out = clew_put(clew_put(out, (uint64_t)sent.count), sent.datatype);
        out = clew_put(clew_put(out, (uint64_t)received.count), received.datatype);
        clew_writer_finish(CLEW_RECORD_ENTER, sources.ranks ? clew_put_ranks(out, &sources) : out);
        if (clew_has_parts(function, collective))
            clew_note_parts(function, collective);
    } else {
        clew_latest_set_envelope(object.number, root, CLEW_STREAM_ANY);
        clew_latest_add_transfer(sent.count, sent.datatype_size);
        clew_latest_add_transfer(received.count, received.datatype_size);
    }
    if (CLEW_RARELY(sources.ranks))
        free(sources.ranks);
}

CLEW_FLAT void clew_enter_collective(ClewCaller *caller, const ClewCollective *collective) {
    if (!clew_lock())
        return;
    write_entry(caller, collective);
    clew_unlock();
}
