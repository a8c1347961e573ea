/* The rules of the functions on communicators and groups. */
#include "rules/arguments.h"
#include "rules/own-rules.h"

#include <stdlib.h>

bool clew_rule_intra(ClewCheckedCall *call) {
    return CLEW_REQUIRE(!call->object || !call->object->is_inter, INTER, CLEW_P_comm);
}

bool clew_rule_inter(ClewCheckedCall *call) {
    return CLEW_REQUIRE(!call->object || call->object->is_inter, INTRA, CLEW_P_comm);
}

bool clew_rule_split(ClewCheckedCall *call) {
    return ARGUMENT(color) == MPI_UNDEFINED || clew_at_least(call, WHOLE_OF(color), 0);
}

bool clew_rule_subgroup(ClewCheckedCall *call) {
    MPI_Group all;
    MPI_Group strangers;
    int n_strangers = 0;
    if (IS(Comm_create_group) && !clew_rule_intra(call))
        return false;
    if (!call->object || !clew_handle_of(call, CLEW_P_group) ||
        PMPI_Comm_group(AS(MPI_Comm, comm), &all) != MPI_SUCCESS)
        return true;
    if (PMPI_Group_difference(AS(MPI_Group, group), all, &strangers) == MPI_SUCCESS) {
        PMPI_Group_size(strangers, &n_strangers);
        PMPI_Group_free(&strangers);
    }
    PMPI_Group_free(&all);
    return CLEW_REQUIRE(n_strangers == 0, NO_SUBGROUP, CLEW_P_group, n_strangers);
}

bool clew_rule_bridge(ClewCheckedCall *call) {
    const ClewHandle *bridge = HAS(bridge) ? clew_handle_of(call, CLEW_P_bridge) : NULL;
    return clew_rule_intra(call) &&
           (!bridge || clew_is_rank(call, WHOLE_OF(rank), bridge->n_peers));
}

bool clew_rule_leaders(ClewCheckedCall *call) {
    const ClewHandle *group = clew_handle_of(call, CLEW_P_group);
    return !group || group->size == 0 || clew_is_rank(call, WHOLE_OF(root), group->size);
}

bool clew_rule_own_key(ClewCheckedCall *call) {
    static const int keys[] = {MPI_TAG_UB,           MPI_IO,
                               MPI_WTIME_IS_GLOBAL,  MPI_APPNUM,
                               MPI_LASTUSEDCODE,     MPI_UNIVERSE_SIZE,
                               MPI_WIN_BASE,         MPI_WIN_SIZE,
                               MPI_WIN_DISP_UNIT,    MPI_WIN_MODEL,
                               MPI_WIN_CREATE_FLAVOR};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (ARGUMENT(keyval) == keys[i])
            return clew_violate(call, (ClewBreach){CLEW_RULE_PREDEFINED, CLEW_P_keyval});
    return true;
}

/* The ranks that have been named so far. */
typedef struct {
    int size;
    bool *is_taken;
} Selection;

static bool take(ClewCheckedCall *call, const Selection *selection, ClewValue of) {
    if (!clew_is_rank(call, of, selection->size) ||
        !clew_require(call, !selection->is_taken[of.value], CLEW_RULE_REPEATED, of, 0))
        return false;
    return selection->is_taken[of.value] = true;
}

static bool take_rank(ClewCheckedCall *call, const Selection *selection, int64_t index) {
    return take(call, selection, ELEMENT_OF(ranks, index));
}

/* The last of a range need not be a rank, as long as the stride steps over it. */
static bool take_range(ClewCheckedCall *call, const Selection *selection, int64_t index) {
    const int *range = AS(const int *, ranges) + 3 * index;
    int64_t first = range[0], last = range[1], stride = range[2];
    if (!clew_is_constant(call, (ClewValue){CLEW_P_stride, stride, index + 1},
                          stride != 0 && (last - first) * stride >= 0))
        return false;
    for (int64_t rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride)
        if (!take(call, selection, (ClewValue){CLEW_P_ranges, rank, index + 1}))
            return false;
    return true;
}

static bool select_ranks(ClewCheckedCall *call,
                         bool (*take_entry)(ClewCheckedCall *, const Selection *, int64_t)) {
    const ClewHandle *group = clew_handle_of(call, CLEW_P_group);
    if (!group)
        return true;
    Selection selection = {group->size, calloc((size_t)group->size + 1, sizeof(bool))};
    bool holds = true;
    for (int64_t i = 0; holds && selection.is_taken && i < ARGUMENT(n); i++)
        holds = take_entry(call, &selection, i);
    free(selection.is_taken);
    return holds;
}

bool clew_rule_selection(ClewCheckedCall *call) {
    return select_ranks(call, take_rank);
}

bool clew_rule_ranges(ClewCheckedCall *call) {
    return select_ranks(call, take_range);
}

bool clew_rule_translation(ClewCheckedCall *call) {
    const ClewHandle *group = clew_handle_of(call, CLEW_P_group);
    bool holds = true;
    for (int64_t i = 0; holds && group && i < ARGUMENT(n); i++)
        holds = ELEMENT_OF(ranks, i).value == MPI_PROC_NULL ||
                clew_is_rank(call, ELEMENT_OF(ranks, i), group->size);
    return holds;
}
