#include "mpi/objects.h"

#include "mpi/call-records.h"
#include "mpi/collectives.h"
#include "mpi/datatypes.h"
#include "mpi/yield.h"
#include "stream/latest-call.h"

uint32_t clew_enter_creation(ClewCaller *caller, MPI_Comm comm, const ClewBridge *bridge) {
    if (!clew_lock())
        return CLEW_NO_COMM;
    ClewEntry own = *clew_comm(comm);
    bool leads = bridge && own.comm.size > 0 && bridge->leader == own.comm.rank;
    uint32_t bridge_number = leads ? clew_comm(bridge->comm)->number : 0;
    uint8_t *out = clew_begin_entry(caller, 4 * CLEW_NUMBER_BYTES);
    if (out) {
        out = clew_put(out, own.number);
        if (leads)
            out = put_envelope(clew_put(out, bridge_number), bridge->peer, bridge->tag);
        clew_writer_finish(CLEW_RECORD_ENTER, out);
    } else {
        clew_latest_set_envelope(own.number, CLEW_STREAM_NO_ROOT, CLEW_STREAM_ANY);
    }
    clew_unlock();
    return own.number;
}

/* Returns its number + 1, or 0. */
static uint32_t define_made(ClewEffect effect, ClewMade made) {
    if (made.model == MPI_COMM_NULL || !clew_lock())
        return 0;
    ClewObjectKind kind = effect == CLEW_EFFECT_MAKES_WINDOW ? CLEW_OBJECT_WINDOW
                          : effect == CLEW_EFFECT_MAKES_FILE ? CLEW_OBJECT_FILE
                                                             : CLEW_OBJECT_COMM;
    uint32_t number = clew_define_object(kind, made.handle, made.model, made.lineage)->number;
    clew_unlock();
    return number + 1;
}

int clew_leave_creation(const ClewCaller *caller, int error, ClewMade made,
                        const MPI_Request *request) {
    uint32_t object = define_made(caller->type->function->effect, made);
    uint8_t *out = clew_begin_results(error, 2 * CLEW_NUMBER_BYTES);
    if (!out)
        return error;
    if (request) {
        count_request();
        out = put_request(out, *request);
    }
    finish_results(clew_put(out, object));
    return error;
}

uint32_t clew_enter_on_object(ClewCaller *caller, uintptr_t handle, int target) {
    if (!clew_lock())
        return CLEW_NO_COMM;
    uint32_t number = clew_object(caller->type->function->object, handle)->number;
    uint8_t *out = clew_begin_entry(caller, 2 * CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(CLEW_RECORD_ENTER, clew_put_signed(clew_put(out, number), target));
    else
        clew_latest_set_envelope(number, target, CLEW_STREAM_ANY);
    clew_unlock();
    return number;
}

/* The handle is forgotten afterwards, since the attributes' callbacks may still use it, and only if
 * no other thread has been given it in the meantime. */
int clew_forget_object(const ClewCaller *caller, int error, uintptr_t handle, uint32_t number) {
    if (error == MPI_SUCCESS && clew_lock()) {
        ClewEntry *entry = clew_object_entry(caller->type->function->object, handle);
        entry->is_defined &= entry->number != number;
        clew_unlock();
    }
    return error;
}

void clew_enter_access(ClewCaller *caller, const ClewAccess *access) {
    const ClewFunction *function = caller->type->function;
    if (function->scope != CLEW_OVER_NONE && function->waits == CLEW_WAITS_NOBODY)
        clew_stop_yielding_in_waitall();
    if (!clew_lock())
        return;
    bool is_remote = function->role == CLEW_CALL_REMOTE_ACCESS;
    int target = is_remote ? clew_stored_rank(access->target) : CLEW_STREAM_NO_ROOT;
    uint32_t object = clew_object(function->object, access->handle)->number;
    uint32_t datatype = clew_datatype(access->datatype)->number;
    uint8_t *out = clew_begin_entry(caller, 6 * CLEW_NUMBER_BYTES);
    if (out) {
        out = clew_put(out, object);
        out = clew_put_signed(is_remote ? clew_put_signed(out, target) : out, access->place);
        out = clew_put(clew_put(out, (uint64_t)access->count), datatype);
        clew_writer_finish(CLEW_RECORD_ENTER,
                           is_remote ? clew_put(out, clew_reduction_code(access->reduction)) : out);
    } else {
        clew_latest_set_envelope(object, target, CLEW_STREAM_ANY);
    }
    clew_unlock();
}
