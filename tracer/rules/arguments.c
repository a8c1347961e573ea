#include "rules/arguments.h"

#include "rules/data.h"
#include "rules/leaks.h"
#include "rules/own-rules.h"
#include "rules/reductions.h"
#include "rules/rules.h"

ClewHandle *clew_handle_of(const ClewCheckedCall *call, ClewParameter parameter) {
    ClewHandle *handle =
        clew_find_handle(clew_subject_of(parameter), (uintptr_t)clew_argument(call, parameter));
    return clew_is_alive(handle) ? handle : NULL;
}

int64_t clew_size_of(const ClewCheckedCall *call, ClewParameter datatype) {
    const ClewHandle *handle = clew_handle_of(call, datatype);
    MPI_Count size = 0;
    if (handle)
        PMPI_Type_size_x((MPI_Datatype)handle->key, &size);
    return size;
}

int64_t clew_element(const ClewCheckedCall *call, ClewParameter array, int64_t index) {
    const void *elements = clew_pointer(call, array);
    bool is_large = call->prototype->is_large;
    switch (array) {
    case CLEW_P_oldtypes:
    case CLEW_P_sendtypes:
    case CLEW_P_recvtypes:
        return (int64_t)CLEW_KEY(((const MPI_Datatype *)elements)[index]);
    case CLEW_P_sendplaces:
    case CLEW_P_recvplaces:
        return ((const MPI_Aint *)elements)[index];
    case CLEW_P_senddispls:
    case CLEW_P_recvdispls:
        return is_large ? ((const MPI_Aint *)elements)[index] : ((const int *)elements)[index];
    case CLEW_P_sendcounts:
    case CLEW_P_recvcounts:
    case CLEW_P_blocklengths:
    case CLEW_P_sizes:
    case CLEW_P_subsizes:
    case CLEW_P_starts:
        return is_large ? ((const MPI_Count *)elements)[index] : ((const int *)elements)[index];
    default:
        return ((const int *)elements)[index];
    }
}

/* A handle may be an address, which the stream must not have. */
static bool refuse_handle(ClewCheckedCall *call, ClewRule rule, ClewValue of) {
    return clew_violate(call, (ClewBreach){rule, of.parameter, .element = of.element});
}

static bool has_form(ClewCheckedCall *call, ClewValue of) {
    uintptr_t null = clew_null_handle(clew_subject_of(of.parameter));
    if (!of.value || (uintptr_t)of.value == null)
        return refuse_handle(call, CLEW_RULE_NULL_HANDLE, of);
    return clew_is_well_formed((uintptr_t)of.value, null) ||
           refuse_handle(call, CLEW_RULE_MALFORMED_HANDLE, of);
}

/* A handle that is only in doubt passes, and nothing is known of it. */
bool clew_is_handle(ClewCheckedCall *call, ClewValue of) {
    if (!has_form(call, of))
        return false;
    const ClewHandle *handle = clew_find_handle(clew_subject_of(of.parameter), (uintptr_t)of.value);
    call->has_made_handles |= !handle || !handle->is_predefined;
    if (clew_is_alive(handle))
        return true;
    if (call->violation)
        return false;
    refuse_handle(call, handle ? CLEW_RULE_FREED_HANDLE : CLEW_RULE_UNKNOWN_HANDLE, of);
    if (handle && handle->end)
        clew_add_sequel(call, CLEW_SEQUEL_FREED, 0, clew_stack_of_origin(handle->end));
    return !call->violation;
}

bool clew_is_committed(ClewCheckedCall *call, ClewValue of) {
    if (!clew_is_handle(call, of))
        return false;
    const ClewHandle *handle = clew_find_handle(CLEW_SUBJECT_DATATYPE, (uintptr_t)of.value);
    return !clew_is_alive(handle) || handle->is_usable ||
           refuse_handle(call, CLEW_RULE_UNCOMMITTED, of);
}

bool clew_is_tag(ClewCheckedCall *call, ClewParameter tag) {
    ClewValue of = clew_value(call, tag);
    return clew_at_least(call, of, 0) &&
           clew_require(call, of.value <= clew_rules.tag_ub, CLEW_RULE_ABOVE_TAG_UB, of,
                        clew_rules.tag_ub);
}

#define CHECK(name) static bool check_##name(ClewCheckedCall *call, ClewParameter parameter)
#define check_apart NULL

static int64_t length_of_arrays(const ClewCheckedCall *call) {
    return HAS(count) ? ARGUMENT(count) : ARGUMENT(n);
}

CHECK(natural) {
    return clew_at_least(call, clew_value(call, parameter), 0);
}

CHECK(positive) {
    return clew_at_least(call, clew_value(call, parameter), 1);
}

CHECK(pointer) {
    return clew_is_there(call, parameter, 1);
}

CHECK(array) {
    return clew_is_there(call, parameter, length_of_arrays(call));
}

CHECK(naturals) {
    bool holds = check_array(call, parameter);
    for (int64_t i = 0; holds && i < length_of_arrays(call); i++)
        holds = clew_at_least(call, clew_value_at(call, parameter, i), 0);
    return holds;
}

CHECK(status) {
    return !MPI_STATUS_IGNORE ||
           clew_is_there(call, parameter, parameter == CLEW_P_status ? 1 : ARGUMENT(n));
}

CHECK(oldstatus) {
    const void *status = clew_pointer(call, parameter);
    return CLEW_REQUIRE(status && status != MPI_STATUS_IGNORE, NULL_POINTER, parameter);
}

CHECK(handle) {
    return clew_is_handle(call, clew_value(call, parameter));
}

CHECK(datatypes) {
    bool holds = check_array(call, parameter);
    for (int64_t i = 0; holds && i < length_of_arrays(call); i++)
        holds = clew_is_handle(call, clew_value_at(call, parameter, i));
    return holds;
}

CHECK(untracked) {
    return has_form(call, clew_value(call, parameter));
}

CHECK(hints) {
    return AS(MPI_Info, info) == MPI_INFO_NULL || check_untracked(call, parameter);
}

CHECK(keyval) {
    return CLEW_REQUIRE(ARGUMENT(keyval) != MPI_KEYVAL_INVALID, MALFORMED_HANDLE, parameter);
}

static ClewValue load(const ClewCheckedCall *call, ClewParameter pointer) {
    return (ClewValue){
        pointer, (int64_t)clew_load_handle(clew_subject_of(pointer), clew_pointer(call, pointer))};
}

CHECK(pointed_at) {
    if (!check_pointer(call, parameter))
        return false;
    return (int)clew_subject_of(parameter) < CLEW_N_HANDLE_KINDS
               ? clew_is_handle(call, load(call, parameter))
               : has_form(call, load(call, parameter));
}

/* Constructors return the empty group, so programs may free it. */
CHECK(freed) {
    if (!check_pointed_at(call, parameter))
        return false;
    ClewHandle *handle =
        clew_find_handle(clew_subject_of(parameter), (uintptr_t)load(call, parameter).value);
    if (handle && handle->is_predefined)
        return CLEW_REQUIRE(parameter == CLEW_P_groupptr, PREDEFINED, parameter);
    call->released = clew_is_alive(handle) ? handle : NULL;
    return true;
}

CHECK(made_or_freed) {
    return call->function->effect == CLEW_EFFECT_FREES ? check_freed(call, parameter)
                                                       : check_pointer(call, parameter);
}

CHECK(message) {
    return call->function->role == CLEW_CALL_MATCHED_RECEIVE ? check_pointed_at(call, parameter)
                                                             : check_pointer(call, parameter);
}

static bool check_request(ClewCheckedCall *call, ClewValue of) {
    ClewCallRole role = call->function->role;
    bool may_be_null = role == CLEW_CALL_COMPLETION || role == CLEW_CALL_INSPECTION;
    if (may_be_null && (uintptr_t)of.value == CLEW_KEY(MPI_REQUEST_NULL))
        return true;
    if (!has_form(call, of))
        return false;
    ClewHandle *persistent = clew_find_handle(CLEW_SUBJECT_REQUEST, (uintptr_t)of.value);
    persistent = clew_is_alive(persistent) ? persistent : NULL;
    if (role == CLEW_CALL_RELEASE)
        call->released = persistent;
    /* Another thread may just have freed a persistent request of that handle. */
    if (role == CLEW_CALL_CANCEL && persistent && !persistent->is_active && !clew_rules.admits_all)
        return refuse_handle(call, CLEW_RULE_INACTIVE, of);
    if (role == CLEW_CALL_START && (!persistent || persistent->is_active))
        return refuse_handle(call, persistent ? CLEW_RULE_ACTIVE : CLEW_RULE_NOT_PERSISTENT, of);
    return true;
}

CHECK(requests) {
    int n = clew_count_requests(call);
    bool holds = clew_is_there(call, parameter, n);
    for (int i = 0; holds && clew_takes_requests(call->function) && i < n; i++)
        holds =
            check_request(call, (ClewValue){parameter, (int64_t)CLEW_KEY(clew_requests_of(call)[i]),
                                            HAS(requests) ? i + 1 : 0});
    return holds;
}

/* A rank beside a bridge is one of that, and not of what the call is on. */
CHECK(peer) {
    ClewValue of = clew_value(call, parameter);
    return !call->object || HAS(bridge) || of.value == MPI_PROC_NULL ||
           (parameter == CLEW_P_source && of.value == MPI_ANY_SOURCE) ||
           clew_is_rank(call, of, call->object->n_peers);
}

CHECK(member) {
    return !call->object || clew_is_rank(call, clew_value(call, parameter), call->object->size);
}

CHECK(root) {
    ClewValue of = clew_value(call, parameter);
    if (!call->object || !call->object->is_inter)
        return check_member(call, parameter);
    return of.value == MPI_ROOT || check_peer(call, parameter);
}

CHECK(tag) {
    bool receives = parameter == CLEW_P_recvtag || (HAS(source) && !HAS(dest));
    return (receives && clew_argument(call, parameter) == MPI_ANY_TAG) ||
           clew_is_tag(call, parameter);
}

static bool (*const checks[CLEW_N_PARAMETERS])(ClewCheckedCall *call, ClewParameter parameter) = {
#define PARAMETER(name, glance, check, subject) [CLEW_P_##name] = check_##check,
#include "rules/parameters.def"
#undef PARAMETER
};

static bool check_object(ClewCheckedCall *call) {
    ClewParameter object = HAS(comm) ? CLEW_P_comm : HAS(win) ? CLEW_P_win : CLEW_P_file;
    if (!call->positions[object])
        return true;
    if (!check_handle(call, object))
        return false;
    call->object = clew_handle_of(call, object);
    return true;
}

bool clew_check_arguments(ClewCheckedCall *call) {
    const ClewPrototype *prototype = call->prototype;
    if (!check_object(call))
        return false;
    clew_drop_insignificant(call);
    for (int i = 0; i < prototype->n_parameters; i++) {
        ClewParameter parameter = prototype->parameters[i];
        if (parameter > CLEW_P_file && call->positions[parameter] && checks[parameter] &&
            !checks[parameter](call, parameter))
            return false;
    }
    if (!clew_check_own_rule(call))
        return false;
    uint32_t earlier = call->violation;
    if (clew_check_data(call))
        return clew_check_reduction(call);
    call->has_bad_data = call->violation != earlier;
    return false;
}
