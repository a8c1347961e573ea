#include "agreement/constructors.h"

#include "agreement/neighbours.h"
#include "agreement/part-lists.h"
#include "mpi/comms.h"
#include "mpi/datatypes.h"
#include "mpi/hush.h"

#include <stdlib.h>

void clew_note_grid(const ClewEntry *comm, int n, const int *dims, const int *periods,
                    int reorder) {
    clew_note_common_array(comm->number, CLEW_COMMON_DIMS, dims, n, false);
    clew_note_common_array(comm->number, CLEW_COMMON_PERIODS, periods, n, true);
    clew_note_common(comm->number, CLEW_COMMON_REORDER, CLEW_NUMBERS(reorder != 0));
}

void clew_note_subgrid(const ClewEntry *comm, const int *remain_dims) {
    int topology = MPI_UNDEFINED;
    PMPI_Topo_test((MPI_Comm)comm->key, &topology);
    if (topology == MPI_CART)
        clew_note_common_array(comm->number, CLEW_COMMON_REMAIN_DIMS, remain_dims,
                               comm->comm.n_sources / 2, true);
}

/* Every rank gives the whole graph, so only a digest is kept. */
void clew_note_graph(const ClewEntry *comm, int n, const int *index, const int *edges,
                     int reorder) {
    uint64_t digest = 0;
    int n_edges = 0;
    if (n < 0 || n > comm->comm.size || (n > 0 && !index))
        return;
    for (int i = 0; i < n; i++) {
        if (index[i] < n_edges || (index[i] > 0 && !edges))
            return;
        n_edges = index[i];
        digest = clew_hash_word(digest + 1, (uint64_t)n_edges);
    }
    for (int i = 0; i < n_edges; i++)
        digest = clew_hash_word(digest + 1, (uint64_t)edges[i]);
    clew_note_common(comm->number, CLEW_COMMON_GRAPH, CLEW_NUMBERS(n, n_edges, (int64_t)digest));
    clew_note_common(comm->number, CLEW_COMMON_REORDER, CLEW_NUMBERS(reorder != 0));
}

void clew_note_distributed(const ClewEntry *comm, bool has_edges, const int *weights, int reorder) {
    clew_note_common(comm->number, CLEW_COMMON_REORDER, CLEW_NUMBERS(reorder != 0));
    if (has_edges)
        clew_note_common(comm->number, CLEW_COMMON_WEIGHTED,
                         CLEW_NUMBERS(weights != MPI_UNWEIGHTED));
}

static void add_edges(const int *peers, int n, int size, bool are_sources) {
    ClewNeighbour *edges = n >= 0 ? calloc((size_t)n + 1, sizeof *edges) : NULL;
    uint32_t byte = clew_datatype(MPI_BYTE)->number;
    bool is_valid = edges && (n == 0 || peers) && clew_number_edges(peers, n, size, edges);
    for (int i = 0; is_valid && i < n; i++)
        if (edges[i].peer >= 0)
            clew_add_parts((ClewParts){are_sources, edges[i].edge, edges[i].peer, 1, 1, byte});
    if (!is_valid)
        clew_spoil_parts();
    free(edges);
}

void clew_note_adjacent(const ClewEntry *comm, int n_sources, const int *sources,
                        int n_destinations, const int *destinations) {
    clew_begin_parts(comm->comm.rank, false);
    add_edges(sources, n_sources, comm->comm.size, true);
    add_edges(destinations, n_destinations, comm->comm.size, false);
    clew_finish_parts(comm->number);
}

static void note_members(uint32_t comm, ClewRanks members) {
    int64_t *runs = calloc(3 * (size_t)members.n + 1, sizeof *runs);
    size_t n_values = 0;
    for (int start = 0, end; runs && start < members.n; start = end) {
        const int *ranks = members.ranks;
        end = start + 1;
        int step = end < members.n ? ranks[end] - ranks[start] : 0;
        while (end < members.n && ranks[end] - ranks[end - 1] == step)
            end++;
        runs[n_values++] = end - start;
        runs[n_values++] = ranks[start];
        runs[n_values++] = step;
    }
    if (runs)
        clew_note_common(comm, CLEW_COMMON_GROUP, runs, n_values);
    free(runs);
}

void clew_note_group(const ClewEntry *comm, MPI_Group group) {
    if (!group || group == MPI_GROUP_NULL)
        return;
    MPI_Errhandler handler = clew_hush_errors();
    if (PMPI_Group_size(group, &(int){0}) == MPI_SUCCESS) {
        ClewRanks members = clew_world_ranks(group);
        note_members(comm->number, members);
        free(members.ranks);
    }
    clew_restore_errors(handler);
}
