/* The rules of the functions on grids and graphs. */
#include "rules/arguments.h"
#include "rules/own-rules.h"

#include <limits.h>

enum { MOST_DIMENSIONS = 32 };

static bool has_topology(ClewCheckedCall *call, int topology) {
    return CLEW_REQUIRE(!call->object || call->object->topology == topology, NO_TOPOLOGY,
                        CLEW_P_comm);
}

bool clew_rule_cartesian(ClewCheckedCall *call) {
    return has_topology(call, MPI_CART);
}

bool clew_rule_on_graph(ClewCheckedCall *call) {
    return has_topology(call, MPI_GRAPH);
}

bool clew_rule_on_dist_graph(ClewCheckedCall *call) {
    return has_topology(call, MPI_DIST_GRAPH);
}

/* Of the dimensions that are given. It stops before it could overflow. */
static int64_t product_of(const ClewCheckedCall *call, ClewParameter dims) {
    int64_t product = 1;
    for (int64_t i = 0; i < ARGUMENT(n) && product <= INT_MAX; i++)
        if (clew_element(call, dims, i) > 0)
            product *= clew_element(call, dims, i);
    return product;
}

bool clew_rule_grid(ClewCheckedCall *call) {
    bool holds = clew_rule_intra(call);
    for (int64_t i = 0; holds && i < ARGUMENT(n); i++)
        holds = clew_at_least(call, ELEMENT_OF(dims, i), 1);
    if (!holds || !call->object)
        return holds;
    int64_t n_ranks = product_of(call, CLEW_P_dims);
    return CLEW_REQUIRE(n_ranks <= call->object->size, GRID_SIZE, CLEW_P_dims, n_ranks,
                        call->object->size);
}

bool clew_rule_dims(ClewCheckedCall *call) {
    int64_t given = product_of(call, CLEW_P_freedims);
    bool has_free = false;
    for (int64_t i = 0; i < ARGUMENT(n); i++)
        has_free |= ELEMENT_OF(freedims, i).value == 0;
    return CLEW_REQUIRE(has_free ? ARGUMENT(n_ranks) % given == 0 : ARGUMENT(n_ranks) == given,
                        GRID_SIZE, CLEW_P_freedims, given, ARGUMENT(n_ranks));
}

/* 0 if the grid is not known. */
static int count_dimensions(const ClewCheckedCall *call) {
    int n = 0;
    if (call->object)
        PMPI_Cartdim_get(AS(MPI_Comm, comm), &n);
    return n;
}

bool clew_rule_subgrid(ClewCheckedCall *call) {
    return clew_rule_cartesian(call) && clew_is_there(call, CLEW_P_dims, count_dimensions(call));
}

bool clew_rule_shift(ClewCheckedCall *call) {
    return clew_rule_cartesian(call) &&
           (!call->object || clew_within(call, WHOLE_OF(direction), 0, count_dimensions(call) - 1));
}

bool clew_rule_coordinates(ClewCheckedCall *call) {
    int dims[MOST_DIMENSIONS], periods[MOST_DIMENSIONS], own[MOST_DIMENSIONS];
    if (!clew_rule_cartesian(call))
        return false;
    int n = count_dimensions(call);
    bool holds = clew_is_there(call, CLEW_P_coords, n);
    if (n == 0 || n > MOST_DIMENSIONS ||
        PMPI_Cart_get(AS(MPI_Comm, comm), n, dims, periods, own) != MPI_SUCCESS)
        return holds;
    for (int i = 0; holds && i < n; i++)
        holds = periods[i] || clew_within(call, ELEMENT_OF(coords, i), 0, dims[i] - 1);
    return holds;
}

/* MPIs take MPI_PROC_NULL as a neighbour, as a grid has at its edges. */
static bool are_ranks(ClewCheckedCall *call, ClewParameter ranks, int64_t n, int64_t n_ranks) {
    bool holds = clew_is_there(call, ranks, n);
    for (int64_t i = 0; holds && i < n; i++)
        holds = clew_element(call, ranks, i) == MPI_PROC_NULL ||
                clew_is_rank(call, clew_value_at(call, ranks, i), n_ranks);
    return holds;
}

/* Its degrees are running sums. */
bool clew_rule_graph(ClewCheckedCall *call) {
    int64_t n_edges = 0;
    bool holds = clew_rule_intra(call) &&
                 (!call->object || clew_within(call, WHOLE_OF(n), 0, call->object->size));
    for (int64_t i = 0; holds && i < ARGUMENT(n); i++) {
        holds = clew_at_least(call, ELEMENT_OF(degrees, i), n_edges);
        n_edges = ELEMENT_OF(degrees, i).value;
    }
    return holds && are_ranks(call, CLEW_P_dests, n_edges, ARGUMENT(n));
}

static bool are_weights(ClewCheckedCall *call, ClewParameter weights, int64_t n) {
    const void *array = clew_pointer(call, weights);
    if (array == MPI_UNWEIGHTED)
        return true;
    bool holds =
        CLEW_REQUIRE(n == 0 || (array && array != MPI_WEIGHTS_EMPTY), NULL_POINTER, weights);
    for (int64_t i = 0; holds && i < n; i++)
        holds = clew_at_least(call, clew_value_at(call, weights, i), 0);
    return holds;
}

static bool are_neighbours(ClewCheckedCall *call, ClewParameter ranks, int64_t n) {
    return are_ranks(call, ranks, n, call->object ? call->object->size : INT_MAX);
}

bool clew_rule_edges(ClewCheckedCall *call) {
    int64_t n_edges = 0;
    for (int64_t i = 0; i < ARGUMENT(n); i++)
        n_edges += ELEMENT_OF(degrees, i).value;
    return clew_rule_intra(call) && are_neighbours(call, CLEW_P_sources, ARGUMENT(n)) &&
           are_neighbours(call, CLEW_P_dests, n_edges) &&
           are_weights(call, CLEW_P_weights, n_edges);
}

bool clew_rule_adjacent(ClewCheckedCall *call) {
    return clew_rule_intra(call) && are_neighbours(call, CLEW_P_sources, ARGUMENT(n)) &&
           are_weights(call, CLEW_P_weights, ARGUMENT(n)) &&
           are_neighbours(call, CLEW_P_dests, ARGUMENT(m)) &&
           are_weights(call, CLEW_P_destweights, ARGUMENT(m));
}
