/* Writes the records of calls, whatever it takes: locks, definitions, a new block. */
#include "buffers/records.h"
#include "mpi/call-records.h"
#include "mpi/comms.h"
#include "mpi/datatypes.h"
#include "mpi/request-lists.h"
#include "stream/clock.h"
#include "stream/latest-call.h"

ClewTracer clew_tracer;
ClewTable clew_handles;

CLEW_HOT uint8_t *begin_timed(size_t most, bool reads_clock) {
    if (CLEW_RARELY(clew_thread.announced != clew_writing_thread))
        clew_announce_thread();
    uint64_t elapsed = reads_clock ? clew_clock_advance() : 0;
    uint8_t *out = clew_writer_begin(2 * CLEW_NUMBER_BYTES + most);
    return out ? clew_put_ticks(out, elapsed) : NULL;
}

/* Returns the site's number. */
CLEW_HOT uint32_t open_call(ClewCaller *caller) {
    if (CLEW_RARELY(clew_thread.open))
        clew_nest_call();
    uint32_t site = clew_site(caller);
    clew_thread.open = caller->frame;
    clew_thread.call = ++clew_tracer.n_entries;
    return site;
}

CLEW_HOT void close_call(void) {
    clew_thread.open = CLEW_RARELY(clew_thread.n_outer) ? clew_unnest_call() : NULL;
}

CLEW_HOT uint8_t *begin_opened(const ClewCaller *caller, uint32_t site, size_t most) {
    uint8_t *out = begin_timed(most, true);
    if (CLEW_USUALLY(out))
        return clew_put(out, site);
    clew_latest_enter(caller);
    return NULL;
}

CLEW_HOT uint8_t *begin_entry(ClewCaller *caller, size_t most) {
    return begin_opened(caller, open_call(caller), most);
}

uint8_t *clew_begin_entry(ClewCaller *caller, size_t most) {
    return begin_entry(caller, most);
}

CLEW_HOT uint8_t *put_matched(uint8_t *out, const MPI_Message *matched) {
    return put_handle(out, CLEW_KEY(matched ? *matched : MPI_MESSAGE_NULL),
                      CLEW_KEY(MPI_MESSAGE_NULL));
}

CLEW_HOT MessageNames name_message(const ClewMessage *message) {
    uint32_t comm = clew_comm(message->comm)->number;
    return (MessageNames){comm, clew_datatype(message->datatype)->number};
}

CLEW_COLD static void note_latest_message(const ClewMessage *message, MessageNames names) {
    clew_latest_set_envelope(names.comm, clew_stored_rank(message->peer),
                             clew_stored_tag(message->tag));
    clew_latest_add_transfer(message->count, clew_datatype(message->datatype)->datatype_size);
}

void clew_enter(ClewCaller *caller) {
    if (!clew_lock())
        return;
    uint8_t *out = clew_begin_entry(caller, 0);
    if (out)
        clew_writer_finish(CLEW_RECORD_ENTER, out);
    clew_unlock();
}

void clew_enter_with_number(ClewCaller *caller, int number) {
    if (!clew_lock())
        return;
    uint8_t *out = clew_begin_entry(caller, CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(CLEW_RECORD_ENTER, clew_put_signed(out, number));
    else
        clew_latest_set_envelope(CLEW_NO_COMM, CLEW_STREAM_NO_PROCESS, number);
    clew_unlock();
}

void clew_enter_with_message_in_full(ClewCaller *caller, const ClewMessage *message) {
    if (!clew_lock())
        return;
    MessageNames names = name_message(message);
    uint8_t *out = begin_entry(caller, MESSAGE_BYTES);
    if (out)
        clew_writer_finish(CLEW_RECORD_ENTER, put_message(out, message, names));
    else
        note_latest_message(message, names);
    clew_unlock();
}

void clew_enter_with_exchange(ClewCaller *caller, const ClewMessage *sent,
                              const ClewMessage *wanted) {
    if (!clew_lock())
        return;
    MessageNames sent_names = name_message(sent);
    MessageNames wanted_names = name_message(wanted);
    uint8_t *out = begin_entry(caller, 2 * MESSAGE_BYTES);
    if (out) {
        clew_writer_finish(CLEW_RECORD_ENTER,
                           put_message(put_message(out, sent, sent_names), wanted, wanted_names));
    } else {
        note_latest_message(sent, sent_names);
        note_latest_message(wanted, wanted_names);
    }
    clew_unlock();
}

void clew_enter_with_matched(ClewCaller *caller, const MPI_Message *matched, MPI_Count count,
                             MPI_Datatype datatype) {
    if (!clew_lock())
        return;
    uint32_t number = clew_datatype(datatype)->number;
    uint8_t *out = clew_begin_entry(caller, 3 * CLEW_NUMBER_BYTES);
    if (out)
        finish_with_handles(CLEW_RECORD_ENTER,
                            clew_put(clew_put(put_matched(out, matched), (uint64_t)count), number));
    clew_unlock();
}

static void write_requests(ClewCaller *caller, const MPI_Request *requests, int n, const void *home,
                           uint64_t age) {
    uint32_t site = open_call(caller);
    ClewRequestList list = clew_request_list(requests, requests && n > 0 ? (size_t)n : 0, home);
    uint8_t *out = begin_opened(caller, site, CLEW_NUMBER_BYTES + clew_request_list_room(&list));
    if (out)
        finish_with_handles(CLEW_RECORD_ENTER, clew_put_request_list(clew_put(out, age), &list));
}

void clew_enter_with_requests_in_full(ClewCaller *caller, const MPI_Request *requests, int n) {
    if (!clew_lock())
        return;
    write_requests(caller, requests, n, requests, 0);
    clew_unlock();
}

void clew_enter_with_old_requests(ClewCaller *caller, const MPI_Request *requests, int n,
                                  const MPI_Request *home, uint64_t began_at) {
    if (!clew_lock())
        return;
    write_requests(caller, requests, n, home, clew_tracer.n_requests - began_at);
    clew_unlock();
}

CLEW_COLD static uint64_t outcome_of(int error) {
    int class = MPI_ERR_UNKNOWN;
    PMPI_Error_class(error, &class);
    if (class == MPI_ERR_TRUNCATE || class == MPI_ERR_IN_STATUS)
        return CLEW_OUTCOME_FLAWED;
    return CLEW_OUTCOME_FAILED + (uint64_t) class;
}

bool clew_took_effect(int error) {
    return error == MPI_SUCCESS || outcome_of(error) == CLEW_OUTCOME_FLAWED;
}

/* Returns where the results go, or NULL if none do. */
CLEW_HOT uint8_t *begin_leave(uint64_t outcome, size_t most, bool reads_clock) {
    close_call();
    clew_tracer.n_leaves++;
    uint8_t *out = begin_timed(most, reads_clock);
    if (out && outcome < CLEW_OUTCOME_FAILED)
        return clew_put(out, outcome);
    if (out)
        clew_writer_finish(CLEW_RECORD_LEAVE, clew_put(out, outcome));
    else
        clew_latest_leave(CLEW_LATEST_RETURNED);
    return NULL;
}

void clew_leave_abandoned(void) {
    clew_era++;
    begin_leave(CLEW_OUTCOME_FAILED, 0, true);
}

CLEW_HOT uint8_t *begin_results(int error, size_t most, bool reads_clock) {
    if (!clew_lock())
        return NULL;
    if (CLEW_RARELY(clew_thread.n_outer))
        clew_end_abandoned_inner_calls();
    uint64_t outcome = error == MPI_SUCCESS ? CLEW_OUTCOME_DONE : outcome_of(error);
    uint8_t *out = begin_leave(outcome, most, reads_clock);
    if (!out)
        clew_unlock();
    return out;
}

uint8_t *clew_begin_results(int error, size_t most) {
    return begin_results(error, most, true);
}

uint8_t *clew_begin_miss(void) {
    if (CLEW_RARELY(clew_thread.n_outer))
        clew_end_abandoned_inner_calls();
    close_call();
    uint8_t *out = begin_timed(sizeof(uint64_t), true);
    if (!out)
        clew_latest_leave(CLEW_LATEST_MISSED);
    return out;
}

int clew_leave_in_full(int error) {
    uint8_t *out = begin_results(error, 0, true);
    if (out)
        finish_results(out);
    return error;
}

CLEW_HOT int leave_with_request(int error, const MPI_Request *request, bool reads_clock) {
    uint8_t *out = begin_results(error, CLEW_NUMBER_BYTES, reads_clock);
    if (out) {
        count_request();
        finish_results(put_request(out, *request));
    }
    return error;
}

int clew_leave_with_request_in_full(int error, const MPI_Request *request) {
    return leave_with_request(error, request, true);
}

/* It reads no clock, since a Read has the times of the call that completes it. */
int clew_leave_with_receive_request_in_full(int error, const MPI_Request *request) {
    return leave_with_request(error, request, error != MPI_SUCCESS);
}

int clew_leave_with_status_in_full(int error, const MPI_Status *status) {
    uint8_t *out = begin_results(error, STATUS_BYTES, true);
    if (out)
        finish_results(put_status(out, status, false));
    return error;
}

int clew_leave_with_matched(int error, const MPI_Status *status, const MPI_Message *matched) {
    uint8_t *out = begin_results(error, STATUS_BYTES + CLEW_NUMBER_BYTES, true);
    if (out) {
        count_request();
        finish_results(put_matched(put_status(out, status, false), matched));
    }
    return error;
}

CLEW_COLD static bool is_still_pending(int error, const MPI_Status *status) {
    int class = MPI_SUCCESS;
    PMPI_Error_class(error, &class);
    return class == MPI_ERR_IN_STATUS && status->MPI_ERROR == MPI_ERR_PENDING;
}

int clew_leave_with_completions_in_full(int error, int n, const int *indexes,
                                        const MPI_Status *statuses) {
    uint8_t *out = begin_results(error, (size_t)n * (CLEW_NUMBER_BYTES + STATUS_BYTES), true);
    if (!out)
        return error;
    for (int i = 0; i < n; i++)
        if (error == MPI_SUCCESS || !is_still_pending(error, &statuses[i]))
            out =
                put_status(clew_put(out, (uint64_t)(indexes ? indexes[i] : i)), &statuses[i], true);
    finish_results(out);
    return error;
}
