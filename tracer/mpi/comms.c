#include "mpi/comms.h"

#include "mpi/hush.h"
#include "stream/writer.h"

#include <errno.h>
#include <stdlib.h>

ClewTable clew_comms;

ClewRanks clew_new_ranks(int n, int room) {
    ClewRanks ranks = {calloc((size_t)room + 1, sizeof(int)), n};
    if (ranks.ranks)
        return ranks;
    clew_writer_give_up(ENOMEM);
    return (ClewRanks){0};
}

ClewRanks clew_world_ranks(MPI_Group group) {
    int size = 0;
    PMPI_Group_size(group, &size);
    ClewRanks members = clew_new_ranks(size, 2 * size);
    if (members.ranks) {
        int *own = members.ranks + size;
        for (int i = 0; i < size; i++)
            own[i] = i;
        PMPI_Group_translate_ranks(group, size, own, clew_tracer.world, members.ranks);
    }
    return members;
}

/* Frees the group. */
static ClewRanks world_ranks_of(MPI_Group group) {
    ClewRanks members = clew_world_ranks(group);
    PMPI_Group_free(&group);
    return members;
}

static ClewRanks cartesian_sources(MPI_Comm comm, ClewCommFacts *facts) {
    int n_dimensions = 0;
    PMPI_Cartdim_get(comm, &n_dimensions);
    facts->n_sources = facts->n_destinations = 2 * n_dimensions;
    ClewRanks sources = clew_new_ranks(facts->n_sources, facts->n_sources);
    for (int i = 0; i < sources.n; i += 2)
        PMPI_Cart_shift(comm, i / 2, 1, &sources.ranks[i], &sources.ranks[i + 1]);
    return sources;
}

static ClewRanks graph_sources(MPI_Comm comm, ClewCommFacts *facts) {
    PMPI_Graph_neighbors_count(comm, facts->rank, &facts->n_sources);
    facts->n_destinations = facts->n_sources;
    ClewRanks sources = clew_new_ranks(facts->n_sources, facts->n_sources);
    if (sources.ranks)
        PMPI_Graph_neighbors(comm, facts->rank, sources.n, sources.ranks);
    return sources;
}

static ClewRanks distributed_sources(MPI_Comm comm, ClewCommFacts *facts) {
    PMPI_Dist_graph_neighbors_count(comm, &facts->n_sources, &facts->n_destinations, &(int){0});
    int in = facts->n_sources;
    int out = facts->n_destinations;
    ClewRanks sources = clew_new_ranks(in, 2 * (in + out));
    if (sources.ranks) {
        int *weights = sources.ranks + in + out;
        PMPI_Dist_graph_neighbors(comm, in, sources.ranks, weights, out, sources.ranks + in,
                                  weights + in);
    }
    return sources;
}

static ClewRanks sources_of(MPI_Comm comm, ClewCommFacts *facts) {
    int topology = MPI_UNDEFINED;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_CART)
        return cartesian_sources(comm, facts);
    if (topology == MPI_GRAPH)
        return graph_sources(comm, facts);
    return topology == MPI_DIST_GRAPH ? distributed_sources(comm, facts) : (ClewRanks){0};
}

enum { OWN, REMOTE, SOURCES, N_LISTS };

static ClewCommFacts examine(MPI_Comm comm, ClewRanks lists[N_LISTS]) {
    ClewCommFacts facts = {0};
    int is_inter = 0;
    MPI_Group group;
    if (!comm || comm == MPI_COMM_NULL || PMPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS)
        return facts;
    PMPI_Comm_rank(comm, &facts.rank);
    if (PMPI_Comm_group(comm, &group) == MPI_SUCCESS)
        lists[OWN] = world_ranks_of(group);
    if (is_inter && PMPI_Comm_remote_group(comm, &group) == MPI_SUCCESS)
        lists[REMOTE] = world_ranks_of(group);
    if (!is_inter)
        lists[SOURCES] = sources_of(comm, &facts);
    facts.is_inter = is_inter;
    facts.size = lists[OWN].n;
    facts.n_peers = lists[is_inter ? REMOTE : OWN].n;
    return facts;
}

static int stored_rank(const ClewRanks *list, int i) {
    return list->ranks[i] < 0 ? CLEW_STREAM_NO_PROCESS : list->ranks[i];
}

/* As runs of evenly spaced ranks, so that a regular group takes a few bytes at any size. */
uint8_t *clew_put_ranks(uint8_t *out, const ClewRanks *list) {
    for (int start = 0, end; start < list->n; start = end) {
        end = start + 1;
        int step = end < list->n ? stored_rank(list, end) - stored_rank(list, start) : 0;
        while (end < list->n && stored_rank(list, end) - stored_rank(list, end - 1) == step)
            end++;
        out = clew_put(out, (uint64_t)(end - start));
        out = clew_put_signed(clew_put_signed(out, stored_rank(list, start)), step);
    }
    return clew_put(out, 0);
}

static void write_object(ClewObjectKind kind, uint32_t parent, int tag,
                         const ClewRanks lists[N_LISTS]) {
    size_t n_ranks = (size_t)lists[OWN].n + (size_t)lists[REMOTE].n + (size_t)lists[SOURCES].n;
    uint8_t *out = clew_writer_begin((n_ranks + 9) * CLEW_NUMBER_BYTES);
    if (!out)
        return;
    out = clew_put_signed(clew_put(clew_put(out, kind), parent), tag);
    for (int i = 0; i < N_LISTS; i++)
        out = clew_put_ranks(out, &lists[i]);
    clew_writer_finish(CLEW_RECORD_COMM, out);
}

static ClewCommFacts write_comm(ClewObjectKind kind, MPI_Comm model, ClewLineage lineage) {
    uint32_t parent = lineage.parent == MPI_COMM_NULL ? 0 : clew_comm(lineage.parent)->number + 1;
    ClewRanks lists[N_LISTS] = {0};
    MPI_Errhandler handler = clew_hush_errors();
    ClewCommFacts facts = examine(model, lists);
    clew_restore_errors(handler);
    write_object(kind, parent, lineage.tag, lists);
    for (int i = 0; i < N_LISTS; i++)
        free(lists[i].ranks);
    return facts;
}

const ClewEntry *clew_define_set(ClewObjectKind kind, uintptr_t handle, const ClewRanks *members,
                                 int own_rank, int tag) {
    write_object(kind, 0, tag, (ClewRanks[N_LISTS]){*members});
    ClewEntry *entry = clew_object_entry(kind, handle);
    entry->comm = (ClewCommFacts){own_rank, members->n, members->n};
    return clew_table_define(&clew_comms, entry);
}

static ClewObjectKind kind_of_comm(uintptr_t handle) {
    return handle == CLEW_KEY(MPI_COMM_WORLD)  ? CLEW_OBJECT_WORLD
           : handle == CLEW_KEY(MPI_COMM_SELF) ? CLEW_OBJECT_SELF
                                               : CLEW_OBJECT_COMM;
}

const ClewEntry *clew_define_object(ClewObjectKind kind, uintptr_t handle, MPI_Comm model,
                                    ClewLineage lineage) {
    ClewCommFacts facts =
        write_comm(kind == CLEW_OBJECT_COMM ? kind_of_comm(handle) : kind, model, lineage);
    ClewEntry *entry = clew_object_entry(kind, handle);
    entry->comm = facts;
    return clew_table_define(&clew_comms, entry);
}

const ClewEntry *clew_object(ClewObjectKind kind, uintptr_t handle) {
    if (kind == CLEW_OBJECT_COMM)
        return clew_comm((MPI_Comm)handle);
    const ClewEntry *entry = clew_object_entry(kind, handle);
    return entry->is_defined ? entry : clew_comm(MPI_COMM_NULL);
}
