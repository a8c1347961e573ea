/* Follows transfers by their requests. Each function takes the lock itself. */
#pragma once

#include "buffers/transfer.h"

/* How many transfers have had a request, and how many have one now. Any thread may look. */
extern uint64_t clew_n_transfers __attribute__((visibility("hidden")));
extern uint64_t clew_n_live_transfers __attribute__((visibility("hidden")));

/* With the lock held: a transfer that can outlive its call, or NULL; and giving one back. */
ClewTransfer *clew_new_transfer(void);
void clew_free_transfer(ClewTransfer *transfer);

/* After the call that has made the request. It frees the transfer if that failed. */
void clew_keep_transfer(ClewTransfer *transfer, const ClewCaller *caller, int error,
                        const MPI_Request *request);

/* These come after their call's entry, and before MPI's function. */
void clew_start_transfers(const ClewCaller *caller, const MPI_Request *requests, int n);
void clew_ready_partitions(MPI_Request request, int first, int n, const int *list);
void clew_release_transfer(const MPI_Request *request);
void clew_await_transfers(const ClewCaller *caller);

/* Requests as they were before a wait or test. */
typedef struct {
    const MPI_Request *handles;
    const MPI_Request *home; /* the program's own array */
    int n;
    uint64_t n_transfers; /* by then */
} ClewAwaited;

/* After the leave. `indexes` may be NULL for 0 to n - 1. After an error it drops them all unread.
 */
void clew_complete_transfers(const ClewCaller *caller, const ClewAwaited *awaited, int error, int n,
                             const int *indexes, const MPI_Status *statuses);
