#include "calls.h"

#include "names.h"
#include "writer.h"

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_MESSAGES = 2, NUMBERS_OF_A_MESSAGE = 5, NUMBERS_OF_A_COMPLETION = 4 };

bool clew_yields;

static struct {
    bool on;
    bool threaded;
    pthread_mutex_t lock;
    uint64_t last_time;
    uint64_t last_request;
    uint64_t failed_polls;
    uint32_t n_threads;
    uint32_t writing_thread;
} tracer = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local uint32_t own_thread; /* its number + 1, or 0 before its first call */

static void write_number(ClewRecord type, uint64_t number) {
    uint8_t *out = clew_writer_begin(CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(type, clew_put(out, number));
}

bool clew_lock(void) {
    if (!tracer.on)
        return false;
    if (tracer.threaded)
        pthread_mutex_lock(&tracer.lock);
    return true;
}

void clew_unlock(void) {
    if (tracer.threaded)
        pthread_mutex_unlock(&tracer.lock);
}

static void read_command(char *command, size_t size) {
    FILE *file = fopen("/proc/self/cmdline", "re");
    size_t length = file ? fread(command, 1, size - 1, file) : 0;
    for (size_t i = 0; i + 1 < length; i++)
        if (!command[i])
            command[i] = ' ';
    command[length] = '\0';
    if (file)
        fclose(file);
}

static void describe_process(int rank, int size) {
    char host[HOST_NAME_MAX + 1] = "";
    char folder[PATH_MAX];
    char command[PATH_MAX];
    gethostname(host, sizeof host - 1);
    if (!getcwd(folder, sizeof folder))
        folder[0] = '\0';
    read_command(command, sizeof command);
    uint8_t *out =
        clew_writer_begin(sizeof host + sizeof folder + sizeof command + 6UL * CLEW_NUMBER_BYTES);
    if (!out)
        return;
    out = clew_put(clew_put(clew_put(out, (uint64_t)rank), (uint64_t)size), (uint64_t)getpid());
    clew_writer_finish(CLEW_RECORD_PROCESS,
                       clew_put_text(clew_put_text(clew_put_text(out, host), folder), command));
}

void clew_start_tracing(void) {
    const char *folder = getenv("CLEW_OUTPUT");
    int rank;
    int size;
    int thread_level;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    PMPI_Query_thread(&thread_level);
    clew_yields = getenv("CLEW_YIELD") != NULL;
    if (!folder || !clew_writer_open(folder, rank))
        return;
    describe_process(rank, size);
    clew_comm_number(MPI_COMM_WORLD);
    clew_comm_number(MPI_COMM_SELF);
    own_thread = tracer.n_threads = tracer.writing_thread = 1;
    tracer.threaded = thread_level == MPI_THREAD_MULTIPLE;
    tracer.on = true;
}

void clew_stop_tracing(void) {
    tracer.on = false;
    clew_writer_close();
}

/* Returns room for that many numbers, after saying whose record this is. */
static uint8_t *begin_record(size_t n_numbers) {
    if (!own_thread)
        own_thread = ++tracer.n_threads;
    if (tracer.writing_thread != own_thread)
        write_number(CLEW_RECORD_THREAD, own_thread - 1);
    tracer.writing_thread = own_thread;
    if (tracer.failed_polls)
        write_number(CLEW_RECORD_POLLS, tracer.failed_polls);
    tracer.failed_polls = 0;
    return clew_writer_begin(n_numbers * CLEW_NUMBER_BYTES);
}

static uint8_t *put_time(uint8_t *out) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t before = tracer.last_time;
    tracer.last_time = (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
    return clew_put(out, tracer.last_time - before);
}

static uint8_t *begin_enter(ClewCaller caller, size_t n_numbers) {
    uint32_t site = clew_site_number(caller.return_address);
    uint8_t *out = begin_record(3 + n_numbers);
    return out ? clew_put(put_time(clew_put(out, caller.number)), site) : NULL;
}

static uint8_t *begin_leave(int error, size_t n_numbers) {
    uint8_t *out = begin_record(2 + n_numbers);
    return out ? clew_put_signed(put_time(out), error) : NULL;
}

static void finish(ClewRecord type, const uint8_t *end) {
    if (end)
        clew_writer_finish(type, end);
    clew_unlock();
}

static int portable_rank(int rank) {
    if (rank == MPI_ANY_SOURCE)
        return CLEW_STREAM_ANY;
    return rank < 0 ? CLEW_STREAM_NO_PROCESS : rank;
}

static uint8_t *put_request(uint8_t *out, MPI_Request request) {
    uint64_t before = tracer.last_request;
    tracer.last_request = request == MPI_REQUEST_NULL ? 0 : CLEW_HANDLE_BITS(request);
    return clew_put(out, tracer.last_request ^ before);
}

static uint8_t *put_status(uint8_t *out, const MPI_Status *status) {
    MPI_Count bytes = 0;
    int cancelled = 0;
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    PMPI_Test_cancelled(status, &cancelled);
    out =
        clew_put_signed(out, cancelled ? CLEW_STREAM_CANCELLED : portable_rank(status->MPI_SOURCE));
    return clew_put(clew_put_signed(out, status->MPI_TAG), bytes > 0 ? (uint64_t)bytes : 0);
}

void clew_enter(ClewCaller caller, const ClewMessage *messages, int n_messages) {
    if (!clew_lock())
        return;
    uint32_t comm = n_messages ? clew_comm_number(messages->comm) : 0;
    uint32_t datatypes[MOST_MESSAGES];
    for (int i = 0; i < n_messages; i++)
        datatypes[i] = clew_datatype_number(messages[i].datatype);
    uint8_t *out = begin_enter(caller, (size_t)n_messages * NUMBERS_OF_A_MESSAGE);
    for (int i = 0; out && i < n_messages; i++) {
        const ClewMessage *message = &messages[i];
        out = clew_put_signed(clew_put(out, comm), portable_rank(message->peer));
        out = clew_put_signed(out, message->tag == MPI_ANY_TAG ? CLEW_STREAM_ANY : message->tag);
        out = clew_put(clew_put(out, message->count > 0 ? (uint64_t)message->count : 0),
                       datatypes[i]);
    }
    finish(CLEW_RECORD_ENTER, out);
}

void clew_enter_with_requests(ClewCaller caller, const MPI_Request *requests, int n) {
    if (!clew_lock())
        return;
    size_t count = n > 0 && requests ? (size_t)n : 0;
    uint8_t *out = begin_enter(caller, 1 + count);
    out = out ? clew_put(out, count) : NULL;
    for (size_t i = 0; out && i < count; i++)
        out = put_request(out, requests[i]);
    finish(CLEW_RECORD_ENTER, out);
}

void clew_count_failed_poll(void) {
    if (clew_yields)
        sched_yield();
    if (!clew_lock())
        return;
    tracer.failed_polls++;
    clew_unlock();
}

int clew_leave(int error) {
    if (clew_lock())
        finish(CLEW_RECORD_LEAVE, begin_leave(error, 0));
    return error;
}

int clew_leave_with_request(int error, const MPI_Request *request) {
    if (error != MPI_SUCCESS || !clew_lock())
        return clew_leave(error);
    uint8_t *out = begin_leave(error, 1);
    finish(CLEW_RECORD_LEAVE, out ? put_request(out, *request) : NULL);
    return error;
}

int clew_leave_with_status(int error, const MPI_Status *status) {
    if (error != MPI_SUCCESS || !clew_lock())
        return clew_leave(error);
    uint8_t *out = begin_leave(error, NUMBERS_OF_A_COMPLETION);
    finish(CLEW_RECORD_LEAVE, out ? put_status(out, status) : NULL);
    return error;
}

int clew_leave_with_completions(int error, int n, const int *indexes, const MPI_Status *statuses) {
    if (error != MPI_SUCCESS || !clew_lock())
        return clew_leave(error);
    size_t count = n > 0 ? (size_t)n : 0;
    uint8_t *out = begin_leave(error, 1 + count * NUMBERS_OF_A_COMPLETION);
    out = out ? clew_put(out, count) : NULL;
    for (size_t i = 0; out && i < count; i++)
        out = put_status(clew_put(out, indexes ? (uint64_t)indexes[i] : i), &statuses[i]);
    finish(CLEW_RECORD_LEAVE, out);
    return error;
}

int clew_wait_yielding(int error, MPI_Request *request, MPI_Status *status) {
    for (int done = 0; error == MPI_SUCCESS && !done;) {
        error = PMPI_Test(request, &done, status);
        if (!done)
            sched_yield();
    }
    return error;
}
