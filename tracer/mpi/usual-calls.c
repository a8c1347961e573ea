/* Shortcuts for the commonest records: on the favoured thread, after a success, with room in the
 * block and nothing new to define. They call no function, and so save no registers. Any other case
 * goes to calls.c before anything has changed, and the bytes are the same either way. */
#include "mpi/call-records.h"
#include "mpi/comms.h"
#include "mpi/datatypes.h"
#include "stream/clock.h"

/* A record is shorter, so its length takes one byte. */
enum { ROOM = 0x80 };

_Static_assert(2 * CLEW_NUMBER_BYTES + MESSAGE_BYTES + CLEW_FRAME_BYTES < ROOM, "the longest fits");

/* Whether `write` has written the record. It is tried only if the lock comes cheap. */
#define WRITES(write)                                                                              \
    (CLEW_USUALLY(!clew_tracer.has_threads)                                                        \
         ? is_usual() && (write)                                                                   \
         : clew_try_biased_lock() && unlock(is_usual() && (write)))

CLEW_HOT bool is_usual(void) {
    return clew_thread.announced == clew_writing_thread &&
           clew_writer.end - clew_writer.next >= ROOM;
}

CLEW_HOT bool unlock(bool result) {
    clew_release_biased_lock();
    return result;
}

/* Returns where the rest goes after the time, or NULL. */
CLEW_HOT uint8_t *begin(void) {
    uint64_t elapsed;
    return clew_clock_try_advance(&elapsed) ? clew_put_ticks(clew_writer.next + 2, elapsed) : NULL;
}

CLEW_HOT bool enter(const ClewCaller *caller, uint8_t *end) {
    clew_thread.open = caller->frame;
    clew_thread.call = ++clew_tracer.n_entries;
    clew_writer_finish_short(CLEW_RECORD_ENTER, end);
    return true;
}

CLEW_HOT bool leave(uint8_t *end) {
    clew_thread.open = NULL;
    clew_tracer.n_leaves++;
    clew_writer_finish_short(CLEW_RECORD_LEAVE, end);
    return true;
}

CLEW_HOT const uint32_t *known_site(ClewCaller *caller) {
    return clew_thread.open ? NULL : clew_known_site(caller);
}

/* The null request is never known. */
CLEW_HOT const ClewEntry *known_request(MPI_Request request) {
    return clew_table_peek(&clew_handles, CLEW_KEY(request), &clew_handles);
}

CLEW_HOT bool enter_with_message(ClewCaller *caller, const ClewMessage *message) {
    const uint32_t *site = known_site(caller);
    const ClewEntry *comm =
        site ? clew_table_peek(&clew_comms, CLEW_KEY(message->comm), &clew_comms) : NULL;
    const ClewEntry *datatype =
        comm ? clew_table_peek(&clew_datatypes, CLEW_KEY(message->datatype), &clew_datatypes)
             : NULL;
    uint8_t *out = datatype ? begin() : NULL;
    return out && enter(caller, put_message(clew_put(out, *site), message,
                                            (MessageNames){comm->number, datatype->number}));
}

void clew_enter_with_message(ClewCaller *caller, const ClewMessage *message) {
    if (CLEW_RARELY(!WRITES(enter_with_message(caller, message))))
        clew_enter_with_message_in_full(caller, message);
}

CLEW_HOT bool enter_with_request(ClewCaller *caller, MPI_Request request) {
    const uint32_t *site = known_site(caller);
    const ClewEntry *known = site ? known_request(request) : NULL;
    uint8_t *out = known ? begin() : NULL;
    return out && enter(caller, clew_put(clew_put(clew_put(clew_put(out, *site), 0), 1),
                                         known->number + 1));
}

void clew_enter_with_requests(ClewCaller *caller, const MPI_Request *requests, int n) {
    if (CLEW_RARELY(n != 1 || !requests || !WRITES(enter_with_request(caller, *requests))))
        clew_enter_with_requests_in_full(caller, requests, n);
}

CLEW_HOT bool leave_plainly(void) {
    uint8_t *out = begin();
    return out && leave(clew_put(out, CLEW_OUTCOME_DONE));
}

int clew_leave(int error) {
    return CLEW_USUALLY(error == MPI_SUCCESS && WRITES(leave_plainly()))
               ? MPI_SUCCESS
               : clew_leave_in_full(error);
}

CLEW_HOT bool leave_with_request(MPI_Request request, bool reads_clock) {
    const ClewEntry *known = known_request(request);
    uint8_t *out = !known ? NULL : reads_clock ? begin() : clew_put(clew_writer.next + 2, 0);
    if (CLEW_RARELY(!out))
        return false;
    count_request();
    return leave(clew_put(clew_put(out, CLEW_OUTCOME_DONE), known->number + 1));
}

int clew_leave_with_request(int error, const MPI_Request *request) {
    if (CLEW_USUALLY(error == MPI_SUCCESS && WRITES(leave_with_request(*request, true))))
        return MPI_SUCCESS;
    return clew_leave_with_request_in_full(error, request);
}

int clew_leave_with_receive_request(int error, const MPI_Request *request) {
    if (CLEW_USUALLY(error == MPI_SUCCESS && WRITES(leave_with_request(*request, false))))
        return MPI_SUCCESS;
    return clew_leave_with_receive_request_in_full(error, request);
}

CLEW_HOT bool leave_with_status(const MPI_Status *status) {
    uint8_t *out = begin();
    return out && leave(put_status(clew_put(out, CLEW_OUTCOME_DONE), status, false));
}

int clew_leave_with_status(int error, const MPI_Status *status) {
    if (CLEW_USUALLY(error == MPI_SUCCESS && WRITES(leave_with_status(status))))
        return MPI_SUCCESS;
    return clew_leave_with_status_in_full(error, status);
}

CLEW_HOT bool leave_with_completion(int index, const MPI_Status *status) {
    uint8_t *out = begin();
    return out && leave(put_status(clew_put(clew_put(out, CLEW_OUTCOME_DONE), (uint64_t)index),
                                   status, true));
}

int clew_leave_with_completions(int error, int n, const int *indexes, const MPI_Status *statuses) {
    if (CLEW_USUALLY(error == MPI_SUCCESS && n == 1 &&
                     WRITES(leave_with_completion(indexes ? *indexes : 0, statuses))))
        return MPI_SUCCESS;
    return clew_leave_with_completions_in_full(error, n, indexes, statuses);
}
