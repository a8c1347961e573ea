/* The edges of a rank in a topology, in the order of a neighbourhood collective's parts. */
#pragma once

#include <mpi.h>
#include <stdbool.h>

typedef struct {
    int peer; /* negative for MPI_PROC_NULL */
    int edge; /* the same at both its ends */
} ClewNeighbour;

/* With the lock held. Its sources and then its destinations, as many as its facts say; or NULL. */
const ClewNeighbour *clew_neighbours_of(MPI_Comm comm);

/* In a graph, the k-th edge to a peer is that peer's k-th from here. Returns false without memory,
 * or for a rank that a communicator of that size cannot have. */
bool clew_number_edges(const int *peers, int n, int size, ClewNeighbour *neighbours);
