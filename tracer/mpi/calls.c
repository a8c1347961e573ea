/* Writes the records of calls, whatever it takes: locks, definitions, a new window on the file. */
#include "mpi/call-records.h"
#include "mpi/comms.h"
#include "mpi/datatypes.h"
#include "stream/clock.h"
#include "stream/latest-call.h"

#include <endian.h>
#include <string.h>

/* Recursive, because an error handler of the program may run while the tracer asks MPI something.
 */
ClewTracer clew_tracer = {.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                          .take_lock = pthread_mutex_lock,
                          .release_lock = pthread_mutex_unlock};

ClewTable clew_handles;

__thread ClewThread clew_thread __attribute__((tls_model("initial-exec")));
uint32_t clew_writing_thread = 1;
static uint32_t n_threads = 1;

void clew_adopt_main_thread(void) {
    clew_thread.number = 1;
}

bool clew_is_main_thread(void) {
    return clew_thread.number == 1;
}

uint32_t clew_number_thread(ClewThread *thread) {
    if (!thread->number)
        thread->number = ++n_threads;
    return thread->number - 1;
}

static void write_number(ClewRecord type, uint32_t number) {
    uint8_t *out = clew_writer_begin(CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(type, clew_put(out, number));
}

__attribute__((noinline)) void clew_announce_thread(void) {
    if (clew_thread.number != clew_writing_thread)
        write_number(CLEW_RECORD_THREAD, clew_number_thread(&clew_thread));
    if (clew_thread.context != clew_thread.announced_context)
        write_number(CLEW_RECORD_WITHIN, clew_thread.announced_context = clew_thread.context);
    clew_writing_thread = clew_thread.announced = clew_thread.number;
}

CLEW_HOT uint8_t *begin_timed(size_t most) {
    if (CLEW_RARELY(clew_thread.announced != clew_writing_thread))
        clew_announce_thread();
    uint64_t elapsed = clew_clock_advance();
    uint8_t *out = clew_writer_begin(2 * CLEW_NUMBER_BYTES + most);
    return out ? clew_put(out, elapsed) : NULL;
}

CLEW_HOT uint8_t *begin_entry(ClewCaller *caller, size_t most) {
    uint32_t site = clew_site(caller)->number;
    uint8_t *out = begin_timed(most);
    if (CLEW_USUALLY(out))
        return clew_put(out, site);
    clew_latest_enter(caller);
    return NULL;
}

uint8_t *clew_begin_entry(ClewCaller *caller, size_t most) {
    return begin_entry(caller, most);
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

CLEW_HOT uint8_t *put_matched(uint8_t *out, const MPI_Message *matched) {
    return put_handle(out, CLEW_KEY(matched ? *matched : MPI_MESSAGE_NULL),
                      CLEW_KEY(MPI_MESSAGE_NULL));
}

CLEW_HOT void finish_with_handles(ClewRecord type, uint8_t *end) {
    if (CLEW_USUALLY(clew_writer.next))
        clew_writer_finish(type, end);
}

CLEW_HOT MessageNames name_message(const ClewMessage *message) {
    uint32_t comm = clew_comm(message->comm)->number;
    return (MessageNames){comm, clew_datatype(message->datatype)->number};
}

CLEW_COLD static void note_latest_message(const ClewMessage *message, MessageNames names) {
    clew_latest_set_envelope(names.comm, clew_stored_rank(message->peer),
                             message->tag == MPI_ANY_TAG ? CLEW_STREAM_ANY : message->tag);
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

void clew_enter_with_comm(ClewCaller *caller, MPI_Comm comm) {
    if (!clew_lock())
        return;
    uint32_t number = clew_comm(comm)->number;
    uint8_t *out = clew_begin_entry(caller, CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(CLEW_RECORD_ENTER, clew_put(out, number));
    else
        clew_latest_set_envelope(number, CLEW_STREAM_NO_ROOT, CLEW_STREAM_ANY);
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

void clew_enter_with_requests_in_full(ClewCaller *caller, const MPI_Request *requests, int n,
                                      uint64_t began_at) {
    if (!clew_lock())
        return;
    size_t count = requests && n > 0 ? (size_t)n : 0;
    uint8_t *out = begin_entry(caller, (count + 2) * CLEW_NUMBER_BYTES);
    if (out) {
        out = clew_put(out, began_at == CLEW_NOW ? 0 : clew_tracer.n_requests - began_at);
        out = clew_put(out, count);
        for (size_t i = 0; i < count; i++)
            out = put_request(out, requests[i]);
        finish_with_handles(CLEW_RECORD_ENTER, out);
    }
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

/* Takes the lock and returns where the results go. Returns NULL, without the lock, if none do. */
CLEW_HOT uint8_t *begin_results(int error, size_t most) {
    if (!clew_lock())
        return NULL;
    uint64_t outcome = error == MPI_SUCCESS ? CLEW_OUTCOME_DONE : outcome_of(error);
    uint8_t *out = begin_timed(most);
    clew_writer.epoch++;
    if (out && outcome < CLEW_OUTCOME_FAILED)
        return clew_put(out, outcome);
    if (out)
        clew_writer_finish(CLEW_RECORD_LEAVE, clew_put(out, outcome));
    else
        clew_latest_leave(CLEW_LATEST_RETURNED);
    clew_unlock();
    return NULL;
}

CLEW_HOT void finish_results(uint8_t *end) {
    finish_with_handles(CLEW_RECORD_LEAVE, end);
    clew_unlock();
}

int clew_leave_in_full(int error) {
    uint8_t *out = begin_results(error, 0);
    if (out)
        finish_results(out);
    return error;
}

int clew_leave_with_request_in_full(int error, const MPI_Request *request) {
    uint8_t *out = begin_results(error, CLEW_NUMBER_BYTES);
    if (out) {
        count_request();
        finish_results(put_request(out, *request));
    }
    return error;
}

/* It reads no clock, since a Read has the times of the call that completes it. */
int clew_leave_with_receive_request_in_full(int error, const MPI_Request *request) {
    if (CLEW_RARELY(error != MPI_SUCCESS) || !clew_lock())
        return clew_leave_with_request_in_full(error, request);
    if (CLEW_RARELY(clew_thread.announced != clew_writing_thread))
        clew_announce_thread();
    uint8_t *out = clew_writer_begin(3 * CLEW_NUMBER_BYTES);
    clew_writer.epoch++;
    count_request();
    if (out)
        finish_with_handles(CLEW_RECORD_LEAVE,
                            put_request(clew_put(clew_put(out, 0), CLEW_OUTCOME_DONE), *request));
    else
        clew_latest_leave(CLEW_LATEST_RETURNED);
    clew_unlock();
    return error;
}

int clew_leave_with_status_in_full(int error, const MPI_Status *status) {
    uint8_t *out = begin_results(error, STATUS_BYTES);
    if (out)
        finish_results(put_status(out, status, false));
    return error;
}

int clew_leave_with_matched(int error, const MPI_Status *status, const MPI_Message *matched) {
    uint8_t *out = begin_results(error, STATUS_BYTES + CLEW_NUMBER_BYTES);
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
    uint8_t *out = begin_results(error, (size_t)n * (CLEW_NUMBER_BYTES + STATUS_BYTES));
    if (!out)
        return error;
    for (int i = 0; i < n; i++)
        if (error == MPI_SUCCESS || !is_still_pending(error, &statuses[i]))
            out =
                put_status(clew_put(out, (uint64_t)(indexes ? indexes[i] : i)), &statuses[i], true);
    finish_results(out);
    return error;
}

static uint8_t *open_miss_counter(ClewCaller *caller) {
    const ClewSiteFacts *site = &clew_site(caller)->site;
    return site->epoch == clew_writer.epoch ? site->miss_counter : NULL;
}

bool clew_repeats_miss(ClewCaller *caller) {
    if (!clew_lock())
        return false;
    bool repeats = open_miss_counter(caller);
    clew_unlock();
    return repeats;
}

bool clew_count_miss(ClewCaller *caller) {
    if (!clew_lock())
        return true;
    uint8_t *counter = open_miss_counter(caller);
    if (counter) {
        uint64_t count;
        memcpy(&count, counter, sizeof count);
        clew_put_fixed(counter, le64toh(count) + 1);
    }
    clew_unlock();
    return counter;
}

void clew_leave_with_miss(ClewCaller *caller) {
    if (!clew_lock())
        return;
    ClewSiteFacts *site = &clew_site(caller)->site;
    uint8_t *out = begin_timed(sizeof(uint64_t));
    if (out) {
        *site = (ClewSiteFacts){out, clew_writer.epoch};
        clew_writer_finish(CLEW_RECORD_MISS, clew_put_fixed(out, 1));
    } else {
        clew_latest_leave(CLEW_LATEST_MISSED);
    }
    clew_unlock();
}
