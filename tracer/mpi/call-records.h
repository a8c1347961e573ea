/* What calls.c shares with the other files that write the records of calls. */
#pragma once

#include "mpi/calls.h"

#define MESSAGE_BYTES (5 * CLEW_NUMBER_BYTES)
#define STATUS_BYTES (3 * CLEW_NUMBER_BYTES)

typedef struct {
    uint32_t comm;
    uint32_t datatype;
} MessageNames;

extern ClewTable clew_handles __attribute__((visibility("hidden")));

/* As their namesakes in calls.h. */
void clew_enter_with_message_in_full(ClewCaller *caller, const ClewMessage *message);
void clew_enter_with_requests_in_full(ClewCaller *caller, const MPI_Request *requests, int n);
int clew_leave_in_full(int error);
int clew_leave_with_request_in_full(int error, const MPI_Request *request);
int clew_leave_with_receive_request_in_full(int error, const MPI_Request *request);
int clew_leave_with_status_in_full(int error, const MPI_Status *status);
int clew_leave_with_completions_in_full(int error, int n, const int *indexes,
                                        const MPI_Status *statuses);

/* Takes the lock and returns where the results go. Returns NULL, without the lock, if none do. */
uint8_t *clew_begin_results(int error, size_t most);

/* The rest need the lock. This one returns where the count goes, or NULL. */
uint8_t *clew_begin_miss(void);
void clew_leave_abandoned(void);

/* In nesting.c: before a call is entered within another, before one is left, and as it is. The last
 * returns the frame of the call around it. */
CLEW_COLD void clew_nest_call(void);
CLEW_COLD void clew_end_abandoned_inner_calls(void);
CLEW_COLD const char *clew_unnest_call(void);

/* A poll reads the count without it. */
static inline void count_request(void) {
    __atomic_store_n(&clew_tracer.n_requests, clew_tracer.n_requests + 1, __ATOMIC_RELAXED);
}

/* 0 is the null handle. A table that cannot grow stops tracing, but leaves the mapping in place. */
CLEW_HOT uint8_t *put_handle(uint8_t *out, uintptr_t handle, uintptr_t null) {
    if (CLEW_RARELY(handle == null))
        return clew_put(out, 0);
    ClewEntry *entry = clew_table_get(&clew_handles, handle, &clew_handles);
    return clew_put(
        out, (CLEW_USUALLY(entry->is_defined) ? entry : clew_table_define(&clew_handles, entry))
                     ->number +
                 1);
}

CLEW_HOT uint8_t *put_request(uint8_t *out, MPI_Request request) {
    return put_handle(out, CLEW_KEY(request), CLEW_KEY(MPI_REQUEST_NULL));
}

CLEW_HOT void finish_with_handles(ClewRecord type, uint8_t *end) {
    if (CLEW_USUALLY(clew_writer.next))
        clew_writer_finish(type, end);
}

CLEW_HOT void finish_results(uint8_t *end) {
    finish_with_handles(CLEW_RECORD_LEAVE, end);
    clew_unlock();
}

CLEW_HOT uint8_t *put_envelope(uint8_t *out, int rank, int tag) {
    out = clew_put_signed(out, clew_stored_rank(rank));
    return clew_put_signed(out, clew_stored_tag(tag));
}

CLEW_HOT uint8_t *put_message(uint8_t *out, const ClewMessage *message, MessageNames names) {
    out = put_envelope(clew_put(out, names.comm), message->peer, message->tag);
    return clew_put(clew_put(out, (uint64_t)message->count), names.datatype);
}

/* MPICH's status is part of its ABI, and reading it spares two calls for each request. */
CLEW_HOT bool read_status(const MPI_Status *status, MPI_Count *bytes) {
#ifdef MPICH
    unsigned high = (unsigned)status->count_hi_and_cancelled;
    *bytes = (MPI_Count)((uint64_t)(high >> 1) << 32 | (unsigned)status->count_lo);
    return !(high & 1);
#else
    int cancelled = 0;
    PMPI_Test_cancelled(status, &cancelled);
    PMPI_Get_elements_x(status, MPI_BYTE, bytes);
    return !cancelled;
#endif
}

/* Only a request can have been cancelled. After a probe, MPICH leaves that flag as it found it. */
CLEW_HOT uint8_t *put_status(uint8_t *out, const MPI_Status *status, bool is_of_request) {
    MPI_Count bytes = 0;
    if (CLEW_RARELY(!read_status(status, &bytes) && is_of_request))
        return clew_put(clew_put(clew_put_signed(out, CLEW_STREAM_CANCELLED), 0), 0);
    return clew_put(put_envelope(out, status->MPI_SOURCE, status->MPI_TAG), (uint64_t)bytes);
}
