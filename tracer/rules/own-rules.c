#include "rules/own-rules.h"

#include "rules/arguments.h"

static bool check_partition(ClewCheckedCall *call, ClewValue of, const ClewHandle *request) {
    return clew_within(call, (ClewValue){CLEW_P_partition, of.value, of.element}, 0,
                       request->size - 1);
}

static bool check_partitions(ClewCheckedCall *call) {
    ClewValue of = WHOLE_OF(partitioned);
    if (!CLEW_REQUIRE((uintptr_t)of.value != CLEW_KEY(MPI_REQUEST_NULL) || IS(Parrived),
                      NULL_HANDLE, of.parameter))
        return false;
    const ClewHandle *request = clew_handle_of(call, of.parameter);
    call->has_made_handles = true;
    if (!request || request->size == 0)
        return true;
    if (IS(Parrived))
        return !request->is_active || check_partition(call, WHOLE_OF(partition), request);
    bool holds = CLEW_REQUIRE(request->is_active, INACTIVE, of.parameter);
    if (!HAS(parts))
        return holds && check_partition(call, WHOLE_OF(n), request) &&
               check_partition(call, WHOLE_OF(m), request);
    for (int64_t i = 0; holds && i < ARGUMENT(n); i++)
        holds = check_partition(call, ELEMENT_OF(parts, i), request);
    return holds;
}

static bool check_attached(ClewCheckedCall *call) {
    return clew_is_there(call, CLEW_P_base, ARGUMENT(count));
}

static ClewOwnRule *const of_recorded[CLEW_N_FUNCTIONS] = {
    [CLEW_MPI_Buffer_attach] = check_attached,
    [CLEW_MPI_Pready] = check_partitions,
    [CLEW_MPI_Pready_range] = check_partitions,
    [CLEW_MPI_Pready_list] = check_partitions,
    [CLEW_MPI_Parrived] = check_partitions,
    [CLEW_MPI_Comm_split] = clew_rule_split,
    [CLEW_MPI_Comm_create] = clew_rule_subgroup,
    [CLEW_MPI_Comm_create_group] = clew_rule_subgroup,
    [CLEW_MPI_Intercomm_create] = clew_rule_bridge,
    [CLEW_MPI_Intercomm_create_from_groups] = clew_rule_leaders,
    [CLEW_MPI_Intercomm_merge] = clew_rule_inter,
    [CLEW_MPI_Comm_spawn] = clew_rule_intra,
    [CLEW_MPI_Comm_spawn_multiple] = clew_rule_intra,
    [CLEW_MPI_Comm_accept] = clew_rule_intra,
    [CLEW_MPI_Comm_connect] = clew_rule_intra,
    [CLEW_MPI_Cart_create] = clew_rule_grid,
    [CLEW_MPI_Cart_sub] = clew_rule_subgrid,
    [CLEW_MPI_Graph_create] = clew_rule_graph,
    [CLEW_MPI_Dist_graph_create] = clew_rule_edges,
    [CLEW_MPI_Dist_graph_create_adjacent] = clew_rule_adjacent,
};

bool clew_check_own_rule(ClewCheckedCall *call) {
    const ClewFunction *function = call->function;
    if (!function->name)
        return !call->prototype->rule || call->prototype->rule(call);
    if (function->object == CLEW_OBJECT_WINDOW || function->effect == CLEW_EFFECT_MAKES_WINDOW)
        return clew_rule_window(call);
    if (function->object == CLEW_OBJECT_FILE || function->effect == CLEW_EFFECT_MAKES_FILE)
        return clew_rule_file(call);
    ClewOwnRule *rule = of_recorded[function - clew_functions];
    return !rule || rule(call);
}
