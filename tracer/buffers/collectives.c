/* The buffers of a collective that MPI uses on this rank. */
#include "buffers/calls.h"
#include "mpi/comms.h"
#include "mpi/datatypes.h"

#include <string.h>

typedef struct {
    const ClewFunction *function;
    MPI_Comm comm;
    ClewCommFacts facts;
    bool is_cartesian;
} Context;

/* One side of the call, as the program gave it. */
typedef struct {
    const ClewCollectiveBuffer *buffer;
    const ClewAmount *amount;
    int n_parts;
} Side;

static int64_t number_at(const void *array, size_t size, int i) {
    return size == sizeof(int) ? ((const int *)array)[i] : ((const int64_t *)array)[i];
}

/* At the edge of a grid, the part for a missing neighbour is neither read nor written. */
static bool is_missing(const Context *context, int part) {
    int neighbours[2] = {0};
    if (context->is_cartesian)
        PMPI_Cart_shift(context->comm, part / 2, 1, &neighbours[0], &neighbours[1]);
    return neighbours[part % 2] == MPI_PROC_NULL;
}

static ClewBlock part_of(Side side, int i) {
    const ClewAmount *amount = side.amount;
    int64_t count =
        amount->counts ? number_at(amount->counts, amount->count_size, i) : amount->count;
    if (count <= 0)
        return (ClewBlock){.repeats = 1, .length = count};
    ClewLayout *layout =
        clew_datatype(amount->datatypes ? amount->datatypes[i] : amount->datatype)->layout;
    int64_t offset = side.buffer->offsets
                         ? number_at(side.buffer->offsets, side.buffer->offset_size, i)
                         : (int64_t)((uint64_t)count * (uint64_t)i);
    if (layout && !amount->datatypes && __builtin_mul_overflow(offset, layout->extent, &offset))
        layout = NULL;
    return (ClewBlock){offset, 1, 0, count, layout};
}

CLEW_APART static ClewBuffer describe_parts(const Context *context, Side side) {
    ClewLayout *layout = clew_layout_begin((size_t)side.n_parts);
    for (int i = 0; layout && i < side.n_parts; i++)
        if (!is_missing(context, i))
            layout = clew_layout_add(layout, part_of(side, i));
    layout = clew_layout_finish(layout, 0);
    ClewBuffer buffer = clew_hold_buffer(clew_buffer((uintptr_t)side.buffer->address, 1, layout));
    clew_layout_unref(layout);
    return buffer;
}

/* The count of parts that follow each other. */
static int64_t count_all(const Context *context, Side side) {
    const ClewAmount *amount = side.amount;
    int64_t count = 0;
    if (amount->span == CLEW_SPAN_OWN)
        return number_at(amount->counts, amount->count_size, context->facts.rank);
    if (amount->span == CLEW_SPAN_SCALAR)
        return __builtin_mul_overflow(amount->count, side.n_parts, &count) ? 0 : count;
    for (int i = 0; i < side.n_parts; i++)
        if (__builtin_add_overflow(count, number_at(amount->counts, amount->count_size, i), &count))
            return 0;
    return count;
}

/* With a reference to its layout. MPI refuses an array that is NULL. */
static ClewBuffer describe(const Context *context, Side side) {
    const ClewAmount *amount = side.amount;
    bool has_offsets = side.buffer->offset_size > 0;
    if (side.n_parts <= 0 || (amount->span != CLEW_SPAN_SCALAR && !amount->counts) ||
        (has_offsets && !side.buffer->offsets) || side.buffer->address == MPI_IN_PLACE)
        return (ClewBuffer){0};
    if (has_offsets || (context->is_cartesian && side.buffer->parts == CLEW_PARTS_EACH))
        return describe_parts(context, side);
    int64_t count = count_all(context, side);
    return clew_hold_buffer(clew_buffer((uintptr_t)side.buffer->address, count,
                                        clew_datatype(amount->datatype)->layout));
}

static Side side_of(const Context *context, const ClewCollectiveBuffer *buffer,
                    const ClewAmount *amount, int n_neighbours) {
    bool is_neighbourhood = context->function->flow == CLEW_FLOW_NEIGHBOURS;
    int n_others = is_neighbourhood ? n_neighbours : context->facts.n_peers;
    int n_parts = buffer->parts == CLEW_PARTS_EACH ? n_others
                  : buffer->parts == CLEW_PARTS_GROUP
                      ? context->facts.size
                      : buffer->parts == CLEW_PARTS_ONE && n_others > 0;
    return (Side){buffer, amount, n_parts};
}

/* What goes out lies in the incoming buffer: as this rank's part of it, or from its start. */
CLEW_APART static ClewBuffer describe_in_place(const Context *context, Side out, Side in) {
    if (out.buffer->parts == CLEW_PARTS_ONE && in.buffer->parts == CLEW_PARTS_EACH) {
        ClewBuffer whole = describe(context, in);
        ClewBlock own = whole.layout ? part_of(in, context->facts.rank) : (ClewBlock){0};
        clew_layout_unref(whole.layout);
        return clew_hold_buffer(clew_buffer((uintptr_t)in.buffer->address + (uintptr_t)own.offset,
                                            own.length, own.part));
    }
    ClewCollectiveBuffer buffer = *in.buffer;
    buffer.parts = out.buffer->parts;
    return describe(context, (Side){&buffer, out.amount, out.n_parts});
}

static void drop_unused(const Context *context, int root, Side *out, Side *in) {
    const ClewFunction *function = context->function;
    const ClewCommFacts *facts = &context->facts;
    bool is_root = facts->is_inter ? root == MPI_ROOT : root == facts->rank;
    bool is_member = !facts->is_inter || root >= 0;
    bool is_broadcast = out->buffer->parts == CLEW_PARTS_ONE;
    if (function->flow == CLEW_FLOW_FROM_ROOT) {
        out->n_parts *= is_root;
        in->n_parts *= is_member && !(is_root && is_broadcast);
    } else if (function->flow == CLEW_FLOW_TO_ROOT) {
        out->n_parts *= is_member;
        in->n_parts *= is_root;
    } else if (function->flow == CLEW_FLOW_UPWARD &&
               strcmp(function->op, clew_functions[CLEW_MPI_Exscan].op) == 0) {
        in->n_parts *= facts->rank > 0;
    }
}

CLEW_APART CLEW_FLAT static void describe_both(ClewTransfer *transfer, const ClewCaller *caller,
                                               const ClewCollective *collective, MPI_Comm comm,
                                               const ClewCollectiveBuffer buffers[2]) {
    Context context = {caller->type->function, comm, clew_comm(comm)->comm};
    int topology = MPI_UNDEFINED;
    if (context.function->flow == CLEW_FLOW_NEIGHBOURS && context.facts.n_sources > 0)
        PMPI_Topo_test(comm, &topology);
    context.is_cartesian = topology == MPI_CART;
    Side out = side_of(&context, &buffers[0], &collective->sent, context.facts.n_destinations);
    Side in = side_of(&context, &buffers[1], &collective->received, context.facts.n_sources);
    drop_unused(&context, collective->root, &out, &in);
    bool is_in_place = out.n_parts > 0 && buffers[0].address == MPI_IN_PLACE;
    ClewBuffer outgoing =
        is_in_place ? describe_in_place(&context, out, in) : describe(&context, out);
    ClewBuffer incoming = describe(&context, in);
    clew_init_transfer(transfer, &outgoing, &incoming);
    transfer->is_in_place = is_in_place;
}

/* As in MPI_Allreduce, the commonest by far: every rank gives one part and gets one, so nothing
 * depends on the communicator but that there is one. */
static bool is_plain(const ClewFunction *function, const ClewCollective *collective,
                     const ClewCollectiveBuffer buffers[2]) {
    return function->flow == CLEW_FLOW_ALL && buffers[0].parts == CLEW_PARTS_ONE &&
           buffers[1].parts == CLEW_PARTS_ONE && collective->sent.span == CLEW_SPAN_SCALAR &&
           collective->received.span == CLEW_SPAN_SCALAR && buffers[1].address != MPI_IN_PLACE &&
           collective->sent.datatype == collective->received.datatype &&
           clew_comm((MPI_Comm)collective->handle)->comm.n_peers > 0;
}

static void describe_plainly(ClewTransfer *transfer, const ClewCollective *collective,
                             const ClewCollectiveBuffer buffers[2]) {
    ClewLayout *layout = clew_datatype(collective->sent.datatype)->layout;
    bool is_in_place = buffers[0].address == MPI_IN_PLACE;
    ClewBuffer outgoing = clew_hold_buffer(
        clew_buffer((uintptr_t)buffers[is_in_place].address, collective->sent.count, layout));
    ClewBuffer incoming = clew_hold_buffer(
        clew_buffer((uintptr_t)buffers[1].address, collective->received.count, layout));
    clew_init_transfer(transfer, &outgoing, &incoming);
    transfer->is_in_place = is_in_place;
}

CLEW_FLAT ClewTransfer *clew_open_collective(const ClewCaller *caller,
                                             const ClewCollective *collective, MPI_Comm comm,
                                             const ClewCollectiveBuffer buffers[2]) {
    if (!clew_lock())
        return NULL;
    ClewTransfer *transfer = clew_writer.next ? clew_new_transfer() : NULL;
    if (transfer) {
        if (is_plain(caller->type->function, collective, buffers))
            describe_plainly(transfer, collective, buffers);
        else
            describe_both(transfer, caller, collective, comm, buffers);
        transfer = clew_open_transfer(caller, transfer);
    }
    clew_unlock();
    return transfer;
}
