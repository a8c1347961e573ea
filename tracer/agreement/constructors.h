/* Records the arguments that the makers of a communicator have to agree on. These come between the
 * call's entry and the real call, which may hang or crash on a mismatch. Hold the lock, and give
 * the entry of a valid communicator. */
#pragma once

#include "agreement/common.h"
#include "stream/table.h"

#include <mpi.h>

void clew_note_grid(const ClewEntry *comm, int n, const int *dims, const int *periods, int reorder);
void clew_note_subgrid(const ClewEntry *comm, const int *remain_dims);
void clew_note_graph(const ClewEntry *comm, int n, const int *index, const int *edges, int reorder);
void clew_note_distributed(const ClewEntry *comm, bool has_edges, const int *weights, int reorder);
void clew_note_adjacent(const ClewEntry *comm, int n_sources, const int *sources,
                        int n_destinations, const int *destinations);
void clew_note_group(const ClewEntry *comm, MPI_Group group);
