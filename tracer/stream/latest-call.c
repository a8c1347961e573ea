#include "stream/latest-call.h"

#include "mpi/calls.h"
#include "stream/clock.h"
#include "stream/modules.h"

#include <endian.h>
#include <string.h>

/* This thread's slot. Another thread may take it over, but one whose call has returned goes first.
 */
static ClewLatestCall *own_slot(bool takes_one) {
    uint32_t thread = htole32(clew_number_thread(&clew_thread));
    ClewLatestCall *calls = clew_writer.state->calls;
    ClewLatestCall *idlest = calls;
    for (ClewLatestCall *call = calls; call < calls + CLEW_MOST_LATEST_CALLS; call++) {
        if (call->stage && call->thread == thread)
            return call;
        if (idlest->stage && call->stage != CLEW_LATEST_ENTERED)
            idlest = call;
    }
    return takes_one ? idlest : NULL;
}

/* The stage is stored last, so that no half of a call is seen however the process dies. */
static void set_stage(ClewLatestCall *call, ClewLatestStage stage) {
    call->time = htole64(clew_nanoseconds());
    __atomic_store_n(&call->stage, (uint8_t)stage, __ATOMIC_RELEASE);
    if (call->role == CLEW_CALL_FINALIZE)
        clew_writer.state->finalize_stage = (uint8_t)stage;
}

void clew_latest_enter(const ClewCaller *caller) {
    ClewLatestCall *call = own_slot(true);
    ClewPlace place = clew_known_place((uintptr_t)clew_program_address(caller));
    __atomic_store_n(&call->stage, CLEW_LATEST_NONE, __ATOMIC_SEQ_CST);
    *call = (ClewLatestCall){.role = (uint8_t)caller->type->function->role,
                             .form = (uint8_t)caller->type->function->form,
                             .thread = htole32(clew_number_thread(&clew_thread)),
                             .place = {htole32(place.holder), htole64(place.offset)}};
    memcpy(call->name, caller->type->name, strnlen(caller->type->name, sizeof call->name));
    set_stage(call, CLEW_LATEST_ENTERED);
}

void clew_latest_leave(ClewLatestStage stage) {
    ClewLatestCall *call = own_slot(false);
    if (call)
        set_stage(call, stage);
}

void clew_latest_set_envelope(uint32_t comm, int peer, int tag) {
    ClewLatestCall *call = own_slot(true);
    call->peer = (int32_t)htole32((uint32_t)peer);
    call->tag = (int32_t)htole32((uint32_t)tag);
    call->comm = htole32(comm + 1);
}

void clew_latest_add_transfer(int64_t count, int64_t datatype_size) {
    uint64_t bytes = count > 0 ? (uint64_t)count * (uint64_t)datatype_size : 0;
    if (bytes > le64toh(clew_writer.state->largest_transfer))
        clew_writer.state->largest_transfer = htole64(bytes);
}
