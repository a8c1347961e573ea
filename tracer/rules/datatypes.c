/* The rules of the functions that make, decode and pack datatypes. */
#include "rules/arguments.h"
#include "rules/own-rules.h"

#include <limits.h>

static bool check_shape(ClewCheckedCall *call) {
    ClewValue order = WHOLE_OF(order);
    return clew_at_least(call, WHOLE_OF(n), 1) &&
           clew_is_constant(call, order,
                            order.value == MPI_ORDER_C || order.value == MPI_ORDER_FORTRAN);
}

/* The standard wants at least one element. MPICH takes none, and programs count on it for the ranks
 * that have no part. */
bool clew_rule_subarray(ClewCheckedCall *call) {
    bool holds = check_shape(call);
    for (int64_t i = 0; holds && i < ARGUMENT(n); i++) {
        ClewValue size = ELEMENT_OF(sizes, i);
        ClewValue subsize = ELEMENT_OF(subsizes, i);
        holds = clew_at_least(call, size, 1) && clew_within(call, subsize, 0, size.value) &&
                clew_within(call, ELEMENT_OF(starts, i), 0, size.value - subsize.value);
    }
    return holds;
}

static bool check_distribution(ClewCheckedCall *call, int64_t i) {
    ClewValue size = ELEMENT_OF(sizes, i);
    ClewValue how = ELEMENT_OF(distributions, i);
    ClewValue block = ELEMENT_OF(blockings, i);
    ClewValue n_ranks = ELEMENT_OF(dims, i);
    if (!clew_at_least(call, size, 1) || !clew_at_least(call, n_ranks, 1))
        return false;
    if (how.value == MPI_DISTRIBUTE_NONE)
        return true;
    bool is_blocked = how.value == MPI_DISTRIBUTE_BLOCK;
    return clew_is_constant(call, how, is_blocked || how.value == MPI_DISTRIBUTE_CYCLIC) &&
           (block.value == MPI_DISTRIBUTE_DFLT_DARG ||
            clew_at_least(call, block, is_blocked ? (size.value - 1) / n_ranks.value + 1 : 1));
}

bool clew_rule_darray(ClewCheckedCall *call) {
    int64_t n_ranks = 1;
    bool holds = check_shape(call) && clew_is_rank(call, WHOLE_OF(own), ARGUMENT(n_ranks));
    for (int64_t i = 0; holds && i < ARGUMENT(n) && n_ranks <= INT_MAX; i++) {
        holds = check_distribution(call, i);
        n_ranks *= ELEMENT_OF(dims, i).value;
    }
    return holds && CLEW_REQUIRE(n_ranks == ARGUMENT(n_ranks), GRID_SIZE, CLEW_P_dims, n_ranks,
                                 ARGUMENT(n_ranks));
}

/* A datatype for a Fortran kind is predefined, and yet has contents. */
bool clew_rule_derived(ClewCheckedCall *call) {
    const ClewHandle *datatype = clew_handle_of(call, CLEW_P_oldtype);
    return CLEW_REQUIRE(!datatype || !datatype->is_predefined ||
                            datatype->classes == CLEW_ALL_CLASSES,
                        PREDEFINED, CLEW_P_oldtype);
}

bool clew_rule_packing(ClewCheckedCall *call) {
    ClewValue position = {CLEW_P_position, call->prototype->is_large ? *AS(MPI_Count *, position)
                                                                     : *AS(int *, position)};
    int64_t bytes;
    if (!clew_at_least(call, position, 0))
        return false;
    if (__builtin_mul_overflow(ARGUMENT(count), clew_size_of(call, CLEW_P_datatype), &bytes))
        bytes = INT64_MAX;
    int64_t left = ARGUMENT(room) - position.value;
    ClewParameter buffer = HAS(packed) ? CLEW_P_packed : CLEW_P_unpacked;
    return clew_is_there(call, buffer, bytes) &&
           CLEW_REQUIRE(bytes == 0 || bytes <= left, NO_ROOM, buffer, bytes, left);
}
