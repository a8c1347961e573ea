/* Shortcuts for the commonest records: on one thread, after a success, with room in the window and
 * nothing new to define. They call no function, and so save no registers. Any other case goes to
 * calls.c before anything has changed, and the bytes are the same either way. */
#include "mpi/call-records.h"
#include "mpi/comms.h"
#include "mpi/datatypes.h"
#include "stream/clock.h"

/* A record is shorter, so its length takes one byte. */
enum { ROOM = 0x80 };

_Static_assert(2 * CLEW_NUMBER_BYTES + MESSAGE_BYTES + CLEW_FRAME_BYTES < ROOM, "the longest fits");

/* With threads, nothing else may be read without the lock. */
CLEW_HOT bool is_usual(void) {
    return !clew_tracer.has_threads && clew_thread.announced == clew_writing_thread &&
           clew_writer.end - clew_writer.next >= ROOM;
}

/* Returns where the rest goes after the time, or NULL. */
CLEW_HOT uint8_t *begin(void) {
    uint64_t elapsed;
    return clew_clock_try_advance(&elapsed) ? clew_put(clew_writer.next + 2, elapsed) : NULL;
}

CLEW_HOT void enter(const ClewCaller *caller, uint8_t *end) {
    clew_thread.open = caller->frame;
    clew_tracer.n_entries++;
    clew_writer_finish_short(CLEW_RECORD_ENTER, end);
}

CLEW_HOT int leave(uint8_t *end) {
    clew_thread.open = NULL;
    clew_tracer.n_leaves++;
    clew_writer_finish_short(CLEW_RECORD_LEAVE, end);
    return MPI_SUCCESS;
}

CLEW_HOT const ClewEntry *known_site(const ClewCaller *caller) {
    return clew_table_peek(&clew_sites, CLEW_KEY(caller->return_address), caller->type);
}

/* The null request is never known. */
CLEW_HOT const ClewEntry *known_request(MPI_Request request) {
    return clew_table_peek(&clew_handles, CLEW_KEY(request), &clew_handles);
}

void clew_enter_with_message(ClewCaller *caller, const ClewMessage *message) {
    const ClewEntry *site = is_usual() && !clew_thread.open ? known_site(caller) : NULL;
    const ClewEntry *comm =
        site ? clew_table_peek(&clew_comms, CLEW_KEY(message->comm), &clew_comms) : NULL;
    const ClewEntry *datatype =
        comm ? clew_table_peek(&clew_datatypes, CLEW_KEY(message->datatype), &clew_datatypes)
             : NULL;
    uint8_t *out = datatype ? begin() : NULL;
    if (CLEW_RARELY(!out))
        clew_enter_with_message_in_full(caller, message);
    else
        enter(caller, put_message(clew_put(out, site->number), message,
                                  (MessageNames){comm->number, datatype->number}));
}

void clew_enter_with_requests(ClewCaller *caller, const MPI_Request *requests, int n) {
    const ClewEntry *site =
        n == 1 && requests && is_usual() && !clew_thread.open ? known_site(caller) : NULL;
    const ClewEntry *request = site ? known_request(*requests) : NULL;
    uint8_t *out = request ? begin() : NULL;
    if (CLEW_RARELY(!out))
        clew_enter_with_requests_in_full(caller, requests, n);
    else
        enter(caller,
              clew_put(clew_put(clew_put(clew_put(out, site->number), 0), 1), request->number + 1));
}

int clew_leave(int error) {
    uint8_t *out = error == MPI_SUCCESS && is_usual() ? begin() : NULL;
    if (CLEW_RARELY(!out))
        return clew_leave_in_full(error);
    return leave(clew_put(out, CLEW_OUTCOME_DONE));
}

int clew_leave_with_request(int error, const MPI_Request *request) {
    const ClewEntry *known = error == MPI_SUCCESS && is_usual() ? known_request(*request) : NULL;
    uint8_t *out = known ? begin() : NULL;
    if (CLEW_RARELY(!out))
        return clew_leave_with_request_in_full(error, request);
    count_request();
    return leave(clew_put(clew_put(out, CLEW_OUTCOME_DONE), known->number + 1));
}

int clew_leave_with_receive_request(int error, const MPI_Request *request) {
    const ClewEntry *known = error == MPI_SUCCESS && is_usual() ? known_request(*request) : NULL;
    if (CLEW_RARELY(!known))
        return clew_leave_with_receive_request_in_full(error, request);
    count_request();
    return leave(clew_put(clew_put(clew_put(clew_writer.next + 2, 0), CLEW_OUTCOME_DONE),
                          known->number + 1));
}

int clew_leave_with_status(int error, const MPI_Status *status) {
    uint8_t *out = error == MPI_SUCCESS && is_usual() ? begin() : NULL;
    if (CLEW_RARELY(!out))
        return clew_leave_with_status_in_full(error, status);
    return leave(put_status(clew_put(out, CLEW_OUTCOME_DONE), status, false));
}

int clew_leave_with_completions(int error, int n, const int *indexes, const MPI_Status *statuses) {
    uint8_t *out = error == MPI_SUCCESS && n == 1 && is_usual() ? begin() : NULL;
    if (CLEW_RARELY(!out))
        return clew_leave_with_completions_in_full(error, n, indexes, statuses);
    return leave(
        put_status(clew_put(clew_put(out, CLEW_OUTCOME_DONE), indexes ? (uint64_t)*indexes : 0),
                   statuses, true));
}
