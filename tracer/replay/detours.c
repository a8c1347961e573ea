#include "detours.h"

#include "mpi/yield.h"

#include <stdlib.h>

/* Whom a rank can name in a communicator. */
typedef struct {
    int own; /* MPI_ROOT in an inter-communicator */
    int n;
    MPI_Group group;
    MPI_Group world;
} Peers;

static Peers find_peers(MPI_Comm comm) {
    Peers peers = {MPI_ROOT};
    int is_inter = 0;
    PMPI_Comm_test_inter(comm, &is_inter);
    (is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &peers.group);
    if (!is_inter)
        PMPI_Comm_rank(comm, &peers.own);
    PMPI_Group_size(peers.group, &peers.n);
    PMPI_Comm_group(clew_rank.detour, &peers.world);
    return peers;
}

static void free_peers(Peers *peers) {
    PMPI_Group_free(&peers->group);
    PMPI_Group_free(&peers->world);
}

static int world_rank(const Peers *peers, int rank) {
    int translated = MPI_UNDEFINED;
    PMPI_Group_translate_ranks(peers->group, 1, &rank, peers->world, &translated);
    return translated;
}

static MPI_Count number_at(const void *numbers, size_t size, int i) {
    return size == sizeof(int) ? ((const int *)numbers)[i] : ((const MPI_Count *)numbers)[i];
}

/* Room for data that keeps its layout. `memory` is what to free. */
static void *lay_out(MPI_Count count, MPI_Datatype datatype, void **memory) {
    MPI_Count extent;
    MPI_Count first;
    MPI_Count span;
    PMPI_Type_get_extent_x(datatype, &(MPI_Count){0}, &extent);
    PMPI_Type_get_true_extent_x(datatype, &first, &span);
    MPI_Count to_last = count > 0 ? (count - 1) * extent : 0;
    *memory = clew_rank_allocate((size_t)(span + llabs(to_last)));
    return (char *)*memory - first - (to_last < 0 ? to_last : 0);
}

/* A message to itself converts between any two layouts. */
static int copy_data(const void *from, MPI_Count count, MPI_Datatype datatype, void *to,
                     MPI_Count room, MPI_Datatype room_type) {
    pthread_mutex_lock(&clew_rank.lock);
    int error = CLEW_WIDE(Sendrecv)(from, (ClewCount)count, datatype, 0, CLEW_TAG_OF_COPY, to,
                                    (ClewCount)room, room_type, 0, CLEW_TAG_OF_COPY,
                                    clew_rank.silent, MPI_STATUS_IGNORE);
    pthread_mutex_unlock(&clew_rank.lock);
    return error;
}

static const void *part_for(const ClewDetour *call, int peer, ClewMessage *message) {
    if (call->function == CLEW_MPI_Bcast) {
        message->count = call->count;
        message->datatype = call->datatype;
        return call->buffer;
    }
    MPI_Count extent;
    MPI_Count place = peer * call->sendcount;
    PMPI_Type_get_extent_x(call->sendtype, &(MPI_Count){0}, &extent);
    message->count = call->sendcount;
    message->datatype = call->sendtype;
    if (call->function == CLEW_MPI_Scatterv) {
        message->count = number_at(call->sendcounts, call->count_size, peer);
        place = number_at(call->senddispls, call->displacement_size, peer);
    }
    return (const char *)call->sendbuf + place * extent;
}

static int send_from_root(const ClewDetour *call, const Peers *peers, int tag) {
    int error = MPI_SUCCESS;
    for (int peer = 0; peer < peers->n && error == MPI_SUCCESS; peer++) {
        ClewMessage message = {clew_rank.detour, world_rank(peers, peer), tag};
        const void *part = part_for(call, peer, &message);
        if (peer != peers->own)
            error = clew_send_copy(part, &message);
        else if (call->function != CLEW_MPI_Bcast && call->recvbuf != MPI_IN_PLACE)
            error = copy_data(part, message.count, message.datatype, call->recvbuf, call->recvcount,
                              call->recvtype);
    }
    return error;
}

static int receive_from_root(const ClewDetour *call, int root, int tag, MPI_Request *request) {
    bool is_bcast = call->function == CLEW_MPI_Bcast;
    return CLEW_WIDE(Irecv)(is_bcast ? call->buffer : call->recvbuf,
                            (ClewCount)(is_bcast ? call->count : call->recvcount),
                            is_bcast ? call->datatype : call->recvtype, root, tag, clew_rank.detour,
                            request);
}

/* The root lies beyond the cut, so no result is due before it. The member leaves a copy of its part
 * with MPI's non-blocking form, which keeps the order in which MPI would add the parts up. */
static int leave_for_root(const ClewDetour *call) {
    bool reduces = call->function == CLEW_MPI_Reduce;
    ClewCount count = (ClewCount)(reduces ? call->count : call->sendcount);
    MPI_Datatype datatype = reduces ? call->datatype : call->sendtype;
    MPI_Request request = MPI_REQUEST_NULL;
    void *memory;
    void *copy = lay_out(count, datatype, &memory);
    int error = copy_data(call->sendbuf, count, datatype, copy, count, datatype);
    if (error == MPI_SUCCESS && reduces)
        error = CLEW_WIDE(Ireduce)(copy, NULL, count, datatype, call->op, call->root, call->comm,
                                   &request);
    else if (error == MPI_SUCCESS && call->function == CLEW_MPI_Gather)
        error = CLEW_WIDE(Igather)(copy, count, datatype, NULL, count, datatype, call->root,
                                   call->comm, &request);
    else if (error == MPI_SUCCESS)
        error = CLEW_WIDE(Igatherv)(copy, count, datatype, NULL, NULL, NULL, datatype, call->root,
                                    call->comm, &request);
    clew_leave_behind(request, memory);
    return error;
}

/* Each rank takes what the lower ones have added up, and passes it on with its own part. */
static int scan_in_chain(const ClewDetour *call, const Peers *peers, int tag) {
    ClewCount count = (ClewCount)call->count;
    MPI_Datatype datatype = call->datatype;
    void *memory[2];
    void *lower = lay_out(count, datatype, &memory[0]);
    void *sum = lay_out(count, datatype, &memory[1]);
    const void *own = call->sendbuf == MPI_IN_PLACE ? call->recvbuf : call->sendbuf;
    int error = copy_data(own, count, datatype, sum, count, datatype);
    if (error == MPI_SUCCESS && peers->own > 0) {
        MPI_Request request;
        error = CLEW_WIDE(Irecv)(lower, count, datatype, world_rank(peers, peers->own - 1), tag,
                                 clew_rank.detour, &request);
        if ((error = clew_yielding_wait(error, &request, MPI_STATUS_IGNORE)) == MPI_SUCCESS)
            error = CLEW_WIDE(Reduce_local)(lower, sum, count, datatype, call->op);
    }
    if (error == MPI_SUCCESS && peers->own + 1 < peers->n)
        error =
            clew_send_copy(sum, &(ClewMessage){clew_rank.detour, world_rank(peers, peers->own + 1),
                                               tag, count, datatype});
    bool is_inclusive = call->function == CLEW_MPI_Scan;
    if (error == MPI_SUCCESS && (is_inclusive || peers->own > 0))
        error =
            copy_data(is_inclusive ? sum : lower, count, datatype, call->recvbuf, count, datatype);
    free(memory[0]);
    free(memory[1]);
    return error;
}

int clew_start_detour(const ClewDetour *call, int tag, MPI_Request *request) {
    __attribute__((cleanup(free_peers))) Peers peers = find_peers(call->comm);
    int error = MPI_SUCCESS;
    ClewFlow flow = clew_functions[call->function].flow;
    if (flow == CLEW_FLOW_UPWARD)
        error = scan_in_chain(call, &peers, tag);
    else if (flow == CLEW_FLOW_TO_ROOT)
        error = leave_for_root(call);
    else if (call->root == peers.own)
        error = send_from_root(call, &peers, tag);
    else if (call->root != MPI_PROC_NULL)
        return receive_from_root(call, world_rank(&peers, call->root), tag, request);
    return error != MPI_SUCCESS ? error : clew_start_nothing(request);
}

static bool sends_to_root(const ClewDetour *call) {
    __attribute__((cleanup(free_peers))) Peers peers = find_peers(call->comm);
    return call->root >= 0 && call->root != peers.own;
}

/* Beyond its trace, a rank still has to meet the other members where they went. A communicator that
 * no step has used can only be taken for the one that is owed. */
static const ClewItem *settle_debt(MPI_Comm comm) {
    const ClewItem *item = NULL;
    pthread_mutex_lock(&clew_rank.lock);
    for (uint32_t i = 0; !item && i < clew_rank.header->n_debts; i++) {
        ClewDebt *debt = &clew_rank.debts[i];
        uint32_t number = clew_comm_number(comm);
        if (debt->comm && (!number || debt->comm == number)) {
            debt->comm = 0;
            item = &debt->item;
        }
    }
    pthread_mutex_unlock(&clew_rank.lock);
    return item;
}

ClewRoute clew_turn_take_collective(ClewTurn *turn, const ClewDetour *call, int *tag) {
    const ClewFunction *function = &clew_functions[call->function];
    ClewShape shape = clew_has_root(function) ? CLEW_SHAPE_ROOTED : CLEW_SHAPE_PLAIN;
    clew_turn_take(turn, &(ClewAttempt){{shape, call->root}, &call->comm});
    if (!clew_rank.is_live)
        return CLEW_ROUTE_AS_GIVEN;
    bool is_beyond_trace = !turn->step || !*clew_rank.names[turn->step->name];
    const ClewItem *item =
        is_beyond_trace && !turn->is_nested ? settle_debt(call->comm) : clew_turn_item(turn, 0);
    bool yields =
        clew_rank.header->yields && clew_has_immediate_twin(call->function, call->sendbuf);
    if (!item || item->treatment != CLEW_DETOURED)
        return yields ? CLEW_ROUTE_IMMEDIATE : CLEW_ROUTE_AS_GIVEN;
    *tag = item->tag;
    if (function->flow == CLEW_FLOW_FROM_ROOT || function->flow == CLEW_FLOW_UPWARD ||
        (function->flow == CLEW_FLOW_TO_ROOT && sends_to_root(call)))
        return CLEW_ROUTE_DETOUR;
    return CLEW_ROUTE_IMMEDIATE;
}
