/* Blocking calls that give up the processor while they wait, for runs with more ranks than cores.
 */
#pragma once

#include "mpi/calls.h"

#include <sched.h>

/* Repeats `poll`, an MPI call, until it fails or `done` holds. Its value is the error code. */
#define CLEW_POLL_UNTIL(done, poll)                                                                \
    ({                                                                                             \
        int poll_error;                                                                            \
        while ((poll_error = (poll)) == MPI_SUCCESS && !(done))                                    \
            sched_yield();                                                                         \
        poll_error;                                                                                \
    })

/* Whether a collective's non-blocking form gives the same result. MPICH 4.0 loses data in an
 * Ialltoallw in place. All members are in place or none is, so they choose the same form. */
static inline bool clew_has_immediate_twin(ClewFunctionId function, const void *sendbuf) {
    return function != CLEW_MPI_Alltoallw || sendbuf != MPI_IN_PLACE;
}

/* Waits for a request, unless starting it failed with `error`. */
int clew_yielding_wait(int error, MPI_Request *request, MPI_Status *status);

/* MPICH's nonblocking file collectives mix up their messages unless all ranks advance them in one
 * order, as its own Waitall does. So that call no longer yields once one has been started. */
void clew_stop_yielding_in_waitall(void);

int clew_yielding_waitall(int n, MPI_Request *requests, MPI_Status *statuses);

/* Returns once a blocking receive would not have to wait. The real receive follows, because MPICH
 * raises a request's errors on MPI_COMM_WORLD and not on the program's communicator. */
void clew_yield_until_arrival(const ClewMessage *wanted);
