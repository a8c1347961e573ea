/* Records the entry and the exit of a call. Every function does nothing without a stream. */
#pragma once

#include "mpi/threads.h"
#include "stacks/sites.h"
#include "stream/lock.h"

#include <mpi.h>
#include <pthread.h>

#define CLEW_WRAPPER __attribute__((visibility("default"))) int

/* Declares `caller` in the wrapper of MPI_`call`, whose name may have a suffix. */
#define CLEW_CALLER(call, ...)                                                                     \
    static const ClewCallType call_type = {"MPI_" #call __VA_ARGS__,                               \
                                           &clew_functions[CLEW_MPI_##call]};                      \
    CLEW_SAVE_FRAME_POINTER();                                                                     \
    ClewCaller caller = {&call_type, __builtin_return_address(0), __builtin_dwarf_cfa()}

typedef struct {
    bool has_world;     /* MPI_Init was called, not only a session started */
    bool has_threads;   /* records need the lock */
    bool is_concurrent; /* threads may be in MPI at once */
    bool yields;        /* blocking calls give up the processor while they wait */
    bool has_cancelled;
    MPI_Group world;
    uint64_t n_entries;
    uint64_t n_leaves;
    uint64_t n_requests; /* handed out so far, matched messages included */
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
        clew_take_lock();
    return true;
}

static inline void clew_unlock(void) {
    if (CLEW_RARELY(clew_lock_holder.depth))
        clew_release_lock();
}

/* With the lock held: ends the calls of this thread that an error handler has jumped out of. */
CLEW_COLD void clew_end_abandoned_calls(void);

/* With the lock held: starts an entry record with room for `most` bytes of arguments, or NULL. */
uint8_t *clew_begin_entry(ClewCaller *caller, size_t most);

void clew_enter(ClewCaller *caller);
void clew_enter_with_number(ClewCaller *caller, int number);
void clew_enter_with_message(ClewCaller *caller, const ClewMessage *message);
void clew_enter_with_exchange(ClewCaller *caller, const ClewMessage *sent,
                              const ClewMessage *wanted);
void clew_enter_with_matched(ClewCaller *caller, const MPI_Message *matched, MPI_Count count,
                             MPI_Datatype datatype);

void clew_enter_with_requests(ClewCaller *caller, const MPI_Request *requests, int n);

/* For a call that is entered late, with a copy of the requests at `home`. `began_at` is
 * `n_requests` as it was then: by now another thread may have been given one of the handles again.
 */
void clew_enter_with_old_requests(ClewCaller *caller, const MPI_Request *requests, int n,
                                  const MPI_Request *home, uint64_t began_at);

/* These return `error`. `indexes` may be NULL for 0 to n - 1. */
int clew_leave(int error);
int clew_leave_with_request(int error, const MPI_Request *request);
int clew_leave_with_receive_request(int error, const MPI_Request *request);
int clew_leave_with_status(int error, const MPI_Status *status);
int clew_leave_with_matched(int error, const MPI_Status *status, const MPI_Message *matched);
int clew_leave_with_completions(int error, int n, const int *indexes, const MPI_Status *statuses);

/* Whether a call that returned `error` has moved its data and set its results. */
bool clew_took_effect(int error);

static inline int clew_stored_rank(int rank) {
    if (CLEW_USUALLY(rank >= 0))
        return rank;
    if (rank == MPI_ANY_SOURCE)
        return CLEW_STREAM_ANY;
    return rank == MPI_PROC_NULL ? CLEW_STREAM_NO_PROCESS : CLEW_STREAM_NEGATIVE;
}

static inline int clew_stored_tag(int tag) {
    return tag == MPI_ANY_TAG ? CLEW_STREAM_ANY : tag;
}
