#include "rules/data.h"

#include "mpi/comms.h"
#include "rules/arguments.h"

/* No data lies in the first page, so no datatype for MPI_BOTTOM starts there. */
enum { FIRST_PAGE = 4096 };

/* What a call sends, or receives. A parameter that it lacks is CLEW_P_NONE. */
typedef struct {
    ClewParameter buffer, count, counts, displacements, datatype, datatypes;
    int first, end; /* the entries of `counts` that the buffer holds */
    bool is_idle;   /* its peer is MPI_PROC_NULL */
} Side;

static bool is_in_place(const ClewCheckedCall *call, ClewParameter buffer) {
    return clew_pointer(call, buffer) == MPI_IN_PLACE;
}

static void drop_data(ClewCheckedCall *call) {
    IGNORE(sendbuf), IGNORE(recvbuf), IGNORE(buffer), IGNORE(count), IGNORE(op);
}

/* Only the root has the whole. It has no part of its own if that is in place, or between groups. */
static void drop_by_root(ClewCheckedCall *call, ClewParameter whole, ClewParameter part) {
    const ClewHandle *comm = call->object;
    int64_t root = ARGUMENT(root);
    if (comm->is_inter && root == MPI_PROC_NULL)
        drop_data(call);
    else if (root != (comm->is_inter ? MPI_ROOT : comm->rank))
        call->positions[whole] = 0;
    else if (comm->is_inter || is_in_place(call, part))
        call->positions[part] = 0;
}

static void drop_in_collective(ClewCheckedCall *call) {
    ClewFlow flow = call->function->flow;
    if (!call->object)
        drop_data(call);
    else if (flow == CLEW_FLOW_FROM_ROOT)
        drop_by_root(call, CLEW_P_sendbuf, CLEW_P_recvbuf);
    else if (flow == CLEW_FLOW_TO_ROOT)
        drop_by_root(call, CLEW_P_recvbuf, CLEW_P_sendbuf);
    else if (flow != CLEW_FLOW_NEIGHBOURS && !call->object->is_inter &&
             is_in_place(call, CLEW_P_sendbuf))
        IGNORE(sendbuf);
    else if ((IS(Exscan) || IS(Iexscan) || IS(Exscan_init)) && call->object->rank == 0)
        IGNORE(recvbuf);
}

static bool is_collective(const ClewFunction *function) {
    return function->role == CLEW_CALL_COLLECTIVE || function->role == CLEW_CALL_MULTICAST;
}

void clew_drop_insignificant(ClewCheckedCall *call) {
    bool is_root = call->object && ARGUMENT(root) == call->object->rank;
    if (is_collective(call->function)) {
        drop_in_collective(call);
    } else if (call->function->reads && HAS(op) && AS(MPI_Op, op) == MPI_NO_OP) {
        IGNORE(sendbuf), IGNORE(count);
    } else if (HAS(root) && HAS(comm) && !is_root) {
        IGNORE(name), IGNORE(n), IGNORE(info), IGNORE(commands), IGNORE(maxprocs);
        IGNORE(bridge), IGNORE(rank), IGNORE(tag);
    } else if (IS(Intercomm_create_from_groups)) {
        IGNORE(remotegroup);
    }
}

static ClewParameter first_of(const ClewCheckedCall *call, ClewParameter a, ClewParameter b) {
    return call->positions[a] ? a : call->positions[b] ? b : CLEW_P_NONE;
}

#define EITHER(a, b) first_of(call, CLEW_P_##a, CLEW_P_##b)

static int count_peers(const ClewCheckedCall *call, bool sends) {
    if (!is_collective(call->function))
        return 1;
    if (call->function->flow != CLEW_FLOW_NEIGHBOURS)
        return call->object->n_peers;
    const ClewCommFacts *facts = &clew_comm(AS(MPI_Comm, comm))->comm;
    return sends ? facts->n_destinations : facts->n_sources;
}

/* MPI_Reduce_scatter has one array of counts for both sides. */
static bool scatters_reduction(const ClewCheckedCall *call) {
    return HAS(recvcounts) && HAS(datatype);
}

static Side outgoing_side(const ClewCheckedCall *call) {
    bool scatters = scatters_reduction(call);
    return (Side){EITHER(sendbuf, buffer),
                  first_of(call, CLEW_P_sendcount, EITHER(partcount, count)),
                  scatters ? CLEW_P_recvcounts : EITHER(sendcounts, NONE),
                  EITHER(senddispls, sendplaces),
                  EITHER(sendtype, datatype),
                  EITHER(sendtypes, NONE),
                  .end = scatters ? call->object->size : count_peers(call, true),
                  .is_idle = ARGUMENT(dest) == MPI_PROC_NULL || ARGUMENT(rank) == MPI_PROC_NULL};
}

static Side incoming_side(const ClewCheckedCall *call) {
    bool scatters = scatters_reduction(call);
    const MPI_Message *message = AS(const MPI_Message *, message);
    return (Side){CLEW_P_recvbuf,
                  first_of(call, CLEW_P_recvcount, EITHER(partcount, count)),
                  EITHER(recvcounts, NONE),
                  EITHER(recvdispls, recvplaces),
                  EITHER(recvtype, datatype),
                  EITHER(recvtypes, NONE),
                  scatters ? call->object->rank : 0,
                  scatters ? call->object->rank + 1 : count_peers(call, false),
                  ARGUMENT(source) == MPI_PROC_NULL || ARGUMENT(rank) == MPI_PROC_NULL ||
                      (message && *message == MPI_MESSAGE_NO_PROC)};
}

static bool starts_in_first_page(ClewValue datatype) {
    const ClewHandle *handle = clew_find_handle(CLEW_SUBJECT_DATATYPE, (uintptr_t)datatype.value);
    MPI_Count size = 0, lowest = 0, extent;
    if (!clew_is_alive(handle))
        return false;
    PMPI_Type_size_x((MPI_Datatype)handle->key, &size);
    PMPI_Type_get_true_extent_x((MPI_Datatype)handle->key, &lowest, &extent);
    return size > 0 && lowest >= 0 && lowest < FIRST_PAGE;
}

/* For a part with some elements. */
static bool check_part(ClewCheckedCall *call, const Side *side, int part) {
    ClewValue datatype = side->datatypes ? clew_value_at(call, side->datatypes, part)
                                         : clew_value(call, side->datatype);
    if (!clew_is_committed(call, datatype))
        return false;
    if (!side->buffer || side->is_idle || clew_argument(call, side->buffer) ||
        (side->displacements && clew_element(call, side->displacements, part) != 0))
        return true;
    return CLEW_REQUIRE(!starts_in_first_page(datatype), NULL_POINTER, side->buffer);
}

static bool check_parts(ClewCheckedCall *call, const Side *side) {
    bool has_checked = false;
    if (!clew_is_there(call, side->counts, side->end))
        return false;
    for (int i = side->first; i < side->end; i++) {
        ClewValue count = clew_value_at(call, side->counts, i);
        if (!clew_at_least(call, count, 0))
            return false;
        if (count.value == 0 || (has_checked && !side->datatypes))
            continue;
        has_checked = true;
        if ((side->displacements && !clew_is_there(call, side->displacements, 1)) ||
            (side->datatypes && !clew_is_there(call, side->datatypes, 1)) ||
            !check_part(call, side, i))
            return false;
    }
    return true;
}

/* A call without a count moves one element. */
static bool check_side(ClewCheckedCall *call, Side side) {
    if (!side.datatype && !side.datatypes)
        return side.buffer != CLEW_P_buffer || clew_is_there(call, side.buffer, 1);
    if (side.counts ? !check_parts(call, &side)
                    : side.count && !clew_at_least(call, clew_value(call, side.count), 0))
        return false;
    if (!side.counts && (side.end == 0 || (side.count && clew_argument(call, side.count) == 0)))
        return true;
    return CLEW_REQUIRE(!is_in_place(call, side.buffer), IN_PLACE, side.buffer) &&
           (side.counts || check_part(call, &side, 0));
}

static bool check_comm_of_collective(ClewCheckedCall *call) {
    const ClewHandle *comm = call->object;
    ClewFlow flow = call->function->flow;
    return !comm ||
           (CLEW_REQUIRE(flow != CLEW_FLOW_UPWARD || !comm->is_inter, INTER, CLEW_P_comm) &&
            CLEW_REQUIRE(flow != CLEW_FLOW_NEIGHBOURS || comm->topology != MPI_UNDEFINED,
                         NO_TOPOLOGY, CLEW_P_comm));
}

bool clew_check_data(ClewCheckedCall *call) {
    return check_comm_of_collective(call) &&
           (!EITHER(sendbuf, buffer) || check_side(call, outgoing_side(call))) &&
           (!HAS(recvbuf) || check_side(call, incoming_side(call))) &&
           (!HAS(targetcount) || check_side(call, (Side){.count = CLEW_P_targetcount,
                                                         .datatype = CLEW_P_targettype,
                                                         .end = 1}));
}
