#include "mpi/objects.h"

#include "mpi/call-records.h"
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

uint32_t clew_enter_on_object(ClewCaller *caller, uintptr_t handle, int target,
                              const ClewRanks *group) {
    if (!clew_lock())
        return CLEW_NO_COMM;
    uint32_t number = clew_object(caller->type->function->object, handle)->number;
    uint8_t *out =
        clew_begin_entry(caller, (5 + (size_t)(group ? group->n : 0)) * CLEW_NUMBER_BYTES);
    if (out) {
        out = clew_put_signed(clew_put(out, number), target);
        clew_writer_finish(CLEW_RECORD_ENTER, group ? clew_put_ranks(out, group) : out);
    } else {
        clew_latest_set_envelope(number, target, CLEW_STREAM_ANY);
    }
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
