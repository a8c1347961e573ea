/* Records the entry and the exit of a call. Every function does nothing without a stream. */
#pragma once

#include "stream/sites.h"
#include "stream/writer.h"

#include <mpi.h>
#include <pthread.h>

#define CLEW_WRAPPER __attribute__((visibility("default"))) int

/* Declares `caller` in a wrapper. */
#define CLEW_CALLER(name, role, form, op)                                                          \
    static const ClewCallType call_type = {name, CLEW_CALL_##role, CLEW_FORM_##form, op};          \
    ClewCaller caller = {&call_type, __builtin_return_address(0), __builtin_dwarf_cfa()}

typedef struct {
    bool has_world;     /* MPI_Init was called, not only a session started */
    bool has_threads;   /* records need the lock */
    bool is_concurrent; /* threads may be in MPI at once */
    bool yields;        /* blocking calls give up the processor while they wait */
    bool has_cancelled;
    MPI_Group world;
    uint64_t n_requests; /* handed out so far, matched messages included */
    pthread_mutex_t lock;
    /* pthread's own, unless routines.c has to know when a thread is within the tracer. */
    int (*take_lock)(pthread_mutex_t *lock);
    int (*release_lock)(pthread_mutex_t *lock);
} ClewTracer;

extern ClewTracer clew_tracer __attribute__((visibility("hidden")));

typedef struct {
    MPI_Comm comm;
    int peer;
    int tag;
    MPI_Count count;
    MPI_Datatype datatype;
} ClewMessage;

/* Returns whether there is a stream, and holds the lock if so. Tracing may have stopped. */
static inline bool clew_lock(void) {
    if (CLEW_RARELY(!__atomic_load_n(&clew_writer.state, __ATOMIC_RELAXED)))
        return false;
    if (CLEW_RARELY(clew_tracer.has_threads))
        clew_tracer.take_lock(&clew_tracer.lock);
    return true;
}

static inline void clew_unlock(void) {
    if (CLEW_RARELY(clew_tracer.has_threads))
        clew_tracer.release_lock(&clew_tracer.lock);
}

typedef struct {
    uint32_t number; /* from 1; 0 until it is needed */
    /* Its number while the stream knows its context, else 0. So one comparison in each record
     * notices both another thread and another routine. */
    uint32_t announced;
    uint32_t context; /* see contexts.h; 0 in a program without instrumented routines */
    uint32_t announced_context;
} ClewThread;

extern __thread ClewThread clew_thread
    __attribute__((visibility("hidden"), tls_model("initial-exec")));

static inline void clew_move_thread(uint32_t context) {
    clew_thread.context = context;
    clew_thread.announced = 0;
}

/* With the lock held: a thread's number in the stream, and making it that of the next records. */
uint32_t clew_number_thread(ClewThread *thread);
void clew_announce_thread(void);

/* Makes the calling thread number 0. */
void clew_adopt_main_thread(void);
bool clew_is_main_thread(void);

/* With the lock held: starts an entry record with room for `most` bytes of arguments, or NULL. */
uint8_t *clew_begin_entry(ClewCaller *caller, size_t most);

void clew_enter(ClewCaller *caller);
void clew_enter_with_number(ClewCaller *caller, int number);
void clew_enter_with_comm(ClewCaller *caller, MPI_Comm comm);
void clew_enter_with_message(ClewCaller *caller, const ClewMessage *message);
void clew_enter_with_exchange(ClewCaller *caller, const ClewMessage *sent,
                              const ClewMessage *wanted);
void clew_enter_with_matched(ClewCaller *caller, const MPI_Message *matched, MPI_Count count,
                             MPI_Datatype datatype);

/* `began_at` is CLEW_NOW, or `n_requests` as it was when a call that is entered late began: by now
 * another thread may have been given one of its handles again. */
#define CLEW_NOW UINT64_MAX
void clew_enter_with_requests(ClewCaller *caller, const MPI_Request *requests, int n,
                              uint64_t began_at);

/* These return `error`. `indexes` may be NULL for 0 to n - 1. */
int clew_leave(int error);
int clew_leave_with_request(int error, const MPI_Request *request);
int clew_leave_with_receive_request(int error, const MPI_Request *request);
int clew_leave_with_status(int error, const MPI_Status *status);
int clew_leave_with_matched(int error, const MPI_Status *status, const MPI_Message *matched);
int clew_leave_with_completions(int error, int n, const int *indexes, const MPI_Status *statuses);

/* A poll that follows a miss at the same site, with nothing done in between, is entered only once
 * it succeeds. clew_count_miss() returns whether it could add to that earlier miss. */
bool clew_repeats_miss(ClewCaller *caller);
bool clew_count_miss(ClewCaller *caller);
void clew_leave_with_miss(ClewCaller *caller);

/* Whether a call that returned `error` has moved its data and set its results. */
bool clew_took_effect(int error);

static inline int clew_stored_rank(int rank) {
    if (CLEW_USUALLY(rank >= 0))
        return rank;
    if (rank == MPI_ANY_SOURCE)
        return CLEW_STREAM_ANY;
    return rank == MPI_PROC_NULL ? CLEW_STREAM_NO_PROCESS : CLEW_STREAM_NEGATIVE;
}
