#include "agreement/parts.h"

#include "agreement/neighbours.h"
#include "agreement/part-lists.h"
#include "mpi/comms.h"
#include "mpi/datatypes.h"

/* Adds `parts` with the amount's count at `index`. MPI reads no datatype for an empty part. */
static void add_count(const ClewAmount *amount, int index, ClewParts parts) {
    bool has_array = amount->span != CLEW_SPAN_SCALAR;
    MPI_Count count = !has_array       ? amount->count
                      : amount->counts ? clew_count_at(amount, index)
                                       : -1;
    if (count == 0)
        return;
    const ClewEntry *datatype =
        count > 0 ? clew_datatype(amount->datatypes ? amount->datatypes[index] : amount->datatype)
                  : NULL;
    if (!datatype || (datatype->datatype_size <= 0 && !datatype->layout) ||
        __builtin_mul_overflow(count, datatype->datatype_size, &parts.bytes) || parts.bytes < 0) {
        clew_spoil_parts();
        return;
    }
    parts.datatype = datatype->number;
    clew_add_parts(parts);
}

static void add_peers(const ClewAmount *amount, bool is_received, int own, int first, int n) {
    if (amount->span <= CLEW_SPAN_OWN)
        add_count(amount, own, (ClewParts){is_received, 0, first, n});
    else
        for (int peer = first; peer < first + n; peer++)
            add_count(amount, peer, (ClewParts){is_received, 0, peer, 1});
}

static void add_rooted(const ClewCollective *collective, const ClewCommFacts *comm, bool gathers) {
    int root = collective->root;
    bool is_root = comm->is_inter ? root == MPI_ROOT : root == comm->rank;
    const ClewAmount *own = gathers ? &collective->sent : &collective->received;
    bool gives = root >= 0 && root < comm->n_peers && (is_root || own->span != CLEW_SPAN_OWN);
    if (is_root)
        add_peers(gathers ? &collective->received : &collective->sent, gathers, 0, 0,
                  comm->n_peers);
    if (gives)
        add_peers(own, !gathers, comm->rank, root, 1);
    else if (!is_root)
        clew_spoil_parts();
}

static void add_neighbours(const ClewCollective *collective, const ClewCommFacts *comm) {
    const ClewNeighbour *neighbours = clew_neighbours_of((MPI_Comm)collective->handle);
    if (!neighbours)
        clew_spoil_parts();
    for (int i = 0; neighbours && i < comm->n_sources + comm->n_destinations; i++) {
        bool is_source = i < comm->n_sources;
        if (neighbours[i].peer >= 0)
            add_count(is_source ? &collective->received : &collective->sent,
                      is_source ? i : i - comm->n_sources,
                      (ClewParts){is_source, neighbours[i].edge, neighbours[i].peer, 1});
    }
}

/* MPI_Reduce_scatter's counts have to agree within a group, as if each rank sent them there. */
void clew_note_parts(const ClewFunction *function, const ClewCollective *collective) {
    ClewEntry object = *clew_comm((MPI_Comm)collective->handle);
    const ClewCommFacts *comm = &object.comm;
    bool is_remote = comm->is_inter && collective->sent.span != CLEW_SPAN_GROUP;
    if (comm->size == 0)
        return;
    clew_begin_parts(comm->rank, is_remote);
    if (function->flow == CLEW_FLOW_NEIGHBOURS) {
        add_neighbours(collective, comm);
    } else if (clew_has_root(function)) {
        add_rooted(collective, comm, function->flow == CLEW_FLOW_TO_ROOT);
    } else {
        int n_peers = is_remote ? comm->n_peers : comm->size;
        add_peers(&collective->sent, false, comm->rank, 0, n_peers);
        add_peers(&collective->received, true, comm->rank, 0, n_peers);
    }
    clew_finish_parts(object.number);
}
