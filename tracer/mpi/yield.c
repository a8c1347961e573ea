#include "mpi/yield.h"

#include <stdlib.h>

enum { ROUNDS_BETWEEN_TESTS = 16 };

/* A request that a test has completed ahead of its Waitall. */
typedef struct {
    bool is_done;
    int error;
    MPI_Status status;
} Early;

static bool waitall_blocks;

void clew_stop_yielding_in_waitall(void) {
    __atomic_store_n(&waitall_blocks, true, __ATOMIC_RELAXED);
}

int clew_yielding_wait(int error, MPI_Request *request, MPI_Status *status) {
    int done = 0;
    return error != MPI_SUCCESS ? error : CLEW_POLL_UNTIL(done, PMPI_Test(request, &done, status));
}

static bool is_ready(MPI_Request request) {
    int done = 0;
    return PMPI_Request_get_status(request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done;
}

/* MPICH advances a generalized request, as its file operations are, only in a test or a wait. */
static void test_unready(int first, int n, MPI_Request *requests, Early *early) {
    for (int i = first; i < n; i++) {
        int done = 0;
        if (early[i].is_done || is_ready(requests[i]))
            continue;
        early[i].error = PMPI_Test(&requests[i], &done, &early[i].status);
        early[i].is_done = done || early[i].error != MPI_SUCCESS;
    }
}

static int merge_early(int error, int n, const Early *early, MPI_Status *statuses) {
    bool had_no_errors = error == MPI_SUCCESS;
    for (int i = 0; i < n; i++)
        if (error == MPI_SUCCESS && early[i].error != MPI_SUCCESS)
            error = MPI_ERR_IN_STATUS;
    for (int i = 0; statuses != MPI_STATUSES_IGNORE && i < n; i++) {
        int own_error = statuses[i].MPI_ERROR;
        if (error != MPI_SUCCESS && (early[i].is_done || had_no_errors))
            own_error = early[i].error;
        if (early[i].is_done)
            statuses[i] = early[i].status;
        statuses[i].MPI_ERROR = own_error;
    }
    return error;
}

/* The real Waitall follows, since MPICH's Testall fails on some kinds of request. */
int clew_yielding_waitall(int n, MPI_Request *requests, MPI_Status *statuses) {
    bool yields = requests && n > 0 && !__atomic_load_n(&waitall_blocks, __ATOMIC_RELAXED);
    Early *early = yields ? calloc((size_t)n, sizeof *early) : NULL;
    if (!early)
        return PMPI_Waitall(n, requests, statuses);
    for (int i = 0; i < n; i++) {
        for (unsigned round = 1; !early[i].is_done && !is_ready(requests[i]); round++) {
            if (round % (ROUNDS_BETWEEN_TESTS + (unsigned)(n - i)) == 0)
                test_unready(i, n, requests, early);
            sched_yield();
        }
    }
    int error = merge_early(PMPI_Waitall(n, requests, statuses), n, early, statuses);
    free(early);
    return error;
}

void clew_yield_until_arrival(const ClewMessage *wanted) {
    int found = 0;
    if (wanted->count >= 0 && wanted->datatype != MPI_DATATYPE_NULL)
        CLEW_POLL_UNTIL(
            found, PMPI_Iprobe(wanted->peer, wanted->tag, wanted->comm, &found, MPI_STATUS_IGNORE));
}
