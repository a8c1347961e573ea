#include "agreement/neighbours.h"

#include "mpi/comms.h"

#include <stdlib.h>

/* By handle, with the number of the communicator that had it. */
static ClewTable neighbourhoods;

bool clew_number_edges(const int *peers, int n, int size, ClewNeighbour *neighbours) {
    int *n_edges = calloc((size_t)size + 1, sizeof *n_edges);
    bool is_valid = n_edges;
    for (int i = 0; is_valid && i < n; i++) {
        if (peers[i] >= 0 && peers[i] < size)
            neighbours[i] = (ClewNeighbour){peers[i], n_edges[peers[i]]++};
        else if (peers[i] == MPI_PROC_NULL)
            neighbours[i] = (ClewNeighbour){-1};
        else
            is_valid = false;
    }
    free(n_edges);
    return is_valid;
}

/* What goes out in one direction comes in from the opposite one. That also holds in a periodic
 * dimension of size 1 or 2, where both neighbours are one rank. */
static void list_in_grid(MPI_Comm comm, int n, ClewNeighbour *neighbours) {
    for (int i = 0; i < n; i++) {
        int peers[2] = {MPI_PROC_NULL, MPI_PROC_NULL};
        PMPI_Cart_shift(comm, i / 2, 1, &peers[0], &peers[1]);
        neighbours[i] = (ClewNeighbour){peers[i % 2], i ^ 1};
        neighbours[n + i] = (ClewNeighbour){peers[i % 2], i};
    }
}

static bool list_in_graph(MPI_Comm comm, int topology, const ClewCommFacts *facts,
                          ClewNeighbour *neighbours) {
    int in = facts->n_sources;
    int out = facts->n_destinations;
    int *sources = calloc(2 * ((size_t)in + (size_t)out) + 1, sizeof *sources);
    if (!sources)
        return false;
    int *destinations = topology == MPI_GRAPH ? sources : sources + in;
    int *weights = sources + in + out;
    int error = topology == MPI_GRAPH ? PMPI_Graph_neighbors(comm, facts->rank, in, sources)
                                      : PMPI_Dist_graph_neighbors(comm, in, sources, weights, out,
                                                                  destinations, weights + in);
    bool is_listed = error == MPI_SUCCESS &&
                     clew_number_edges(sources, in, facts->size, neighbours) &&
                     clew_number_edges(destinations, out, facts->size, neighbours + in);
    free(sources);
    return is_listed;
}

static ClewNeighbour *list_neighbours(MPI_Comm comm, const ClewCommFacts *facts) {
    int topology = MPI_UNDEFINED;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_UNDEFINED)
        return NULL;
    ClewNeighbour *neighbours =
        calloc((size_t)facts->n_sources + (size_t)facts->n_destinations + 1, sizeof *neighbours);
    if (neighbours && topology == MPI_CART) {
        list_in_grid(comm, facts->n_sources, neighbours);
    } else if (neighbours && !list_in_graph(comm, topology, facts, neighbours)) {
        free(neighbours);
        return NULL;
    }
    return neighbours;
}

const ClewNeighbour *clew_neighbours_of(MPI_Comm comm) {
    ClewEntry object = *clew_comm(comm);
    if (object.comm.size == 0 || object.comm.is_inter)
        return NULL;
    ClewEntry *entry = clew_table_get(&neighbourhoods, CLEW_KEY(comm), &neighbourhoods);
    if (!entry->is_defined || entry->number != object.number) {
        free(entry->pointer);
        entry->pointer = list_neighbours(comm, &object.comm);
        entry->number = object.number;
        entry->is_defined = true;
    }
    return entry->pointer;
}
