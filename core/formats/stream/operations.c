#include "formats/stream/operations.h"

#include "formats/stream/ledger.h"

#include <string.h>

static const ClewMessage no_message = {NULL, CLEW_STREAM_NO_PROCESS, -1, -1};

static ClewOperation *new_operation(const ClewOpenCall *call, ClewType type, ClewMessage message) {
    ClewOperation *operation = g_rc_box_new0(ClewOperation);
    operation->type = type;
    operation->message = operation->got = message;
    operation->attributes = call->arguments.attributes;
    operation->attributes.traits |= call->stamp.site->traits;
    operation->start = call->stamp;
    return operation;
}

static ClewOperation *describe_send(const ClewOpenCall *call) {
    const ClewMessage *sent = &call->arguments.sent;
    return sent->peer >= 0 ? new_operation(call, CLEW_WRITE, *sent) : NULL;
}

/* MPICH 4.0 leaves the status of an immediate exchange or a partitioned receive empty. */
static ClewOperation *describe_receive(const ClewOpenCall *call) {
    const ClewSite *site = call->stamp.site;
    if (call->arguments.wanted.peer < CLEW_STREAM_ANY)
        return NULL;
    ClewOperation *receive = new_operation(call, CLEW_READ, call->arguments.wanted);
    receive->attributes.traits |= clew_traits_of_pattern(&receive->message);
    receive->ignores_status =
        site->form == CLEW_FORM_PARTITIONED ||
        (site->role == CLEW_CALL_EXCHANGE && site->form != CLEW_FORM_BLOCKING);
    if (site->form != CLEW_FORM_PARTITIONED)
        receive->got.bytes = -1;
    return receive;
}

static ClewOperation *describe_collective(const ClewOpenCall *call, guint32 rank) {
    const ClewMessage *message = &call->arguments.sent;
    ClewType type = CLEW_COLLECTIVE;
    if (call->stamp.site->role == CLEW_CALL_MULTICAST)
        type = message->peer == (gint32)rank ? CLEW_MULTICAST : CLEW_READ;
    ClewOperation *member = new_operation(call, type, *message);
    member->in_group = TRUE;
    member->name = call->stamp.site->op;
    /* In the root's group of an inter-communicator, the others only take their turn. */
    if (message->peer == CLEW_STREAM_NO_PROCESS)
        member->has_ending = TRUE;
    return member;
}

static ClewOperation *describe_mark(const ClewOpenCall *call, ClewType type) {
    ClewOperation *mark = new_operation(call, type, no_message);
    gint64 level = call->arguments.number;
    mark->name = call->arguments.marker_name;
    mark->fields = call->arguments.fields;
    if (!mark->name && type == CLEW_PHASE)
        mark->message.tag = (gint32)CLAMP(level, -1, G_MAXINT32);
    return mark;
}

void clew_call_describe_operations(ClewOpenCall *call, guint32 rank) {
    ClewCallRole role = call->stamp.site->role;
    if (role == CLEW_CALL_SEND || role == CLEW_CALL_EXCHANGE)
        call->operations[0] = describe_send(call);
    else if (role == CLEW_CALL_MULTICAST || role == CLEW_CALL_COLLECTIVE)
        call->operations[0] = describe_collective(call, rank);
    else if (role == CLEW_CALL_PHASE || role == CLEW_CALL_EVENT)
        call->operations[0] = describe_mark(call, role == CLEW_CALL_PHASE ? CLEW_PHASE : CLEW_USER);
    if (role == CLEW_CALL_RECEIVE || role == CLEW_CALL_EXCHANGE || role == CLEW_CALL_MATCHING_PROBE)
        call->operations[role == CLEW_CALL_EXCHANGE] = describe_receive(call);
}

static ClewQuark op_from_call(ClewQuark call) {
    const char *name = call ? clew_quark_text(call) : "";
    g_autofree char *op =
        g_ascii_strdown(g_str_has_prefix(name, "MPI_") ? name + strlen("MPI_") : name, -1);
    return clew_intern(op);
}

ClewOperation *clew_call_stand_in(const ClewOpenCall *call) {
    const ClewArguments *arguments = &call->arguments;
    ClewOperation *operation;
    if (arguments->wanted.comm) {
        operation = new_operation(call, CLEW_READ, arguments->wanted);
    } else {
        operation = new_operation(call, CLEW_COLLECTIVE,
                                  arguments->sent.comm ? arguments->sent : no_message);
        operation->name = op_from_call(call->stamp.site->call);
    }
    operation->attributes.traits |= CLEW_TRAIT_STAND_IN;
    operation->takes_no_turn = TRUE;
    return operation;
}

void clew_operation_apply_status(ClewOperation *operation, const ClewStatus *status) {
    gboolean was_cancelling = operation->is_cancelling;
    operation->is_cancelling = FALSE;
    /* MPI need not set the flag for other requests, so it counts only after MPI_Cancel. */
    if (status->source == CLEW_STREAM_CANCELLED) {
        if (was_cancelling)
            operation->state = CLEW_OPERATION_VOID;
        return;
    }
    if (operation->type != CLEW_READ || operation->in_group || operation->ignores_status)
        return;
    ClewMessage *got = &operation->got;
    got->bytes = status->bytes;
    if (got->tag < 0)
        got->tag = status->tag;
    if (got->peer == CLEW_STREAM_ANY)
        got->peer = clew_comm_world_rank(got->comm, status->source);
    if (got->peer < CLEW_STREAM_ANY) /* from beyond the world */
        operation->state = CLEW_OPERATION_VOID;
}

void clew_operation_complete(ClewSteps *steps, ClewOperation *operation, const ClewCallStamp *call,
                             const ClewStatus *status) {
    if (operation->state != CLEW_OPERATION_OPEN)
        return;
    operation->state = CLEW_OPERATION_DONE;
    if (status)
        clew_operation_apply_status(operation, status);
    if (operation->state == CLEW_OPERATION_DONE)
        clew_steps_end(steps, operation, call);
}
