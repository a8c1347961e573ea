/* The calls that complete requests. Each completes those that it did in the trace, and no more. */
#include "mpi/yield.h"
#include "persistent.h"
#include "synchrony.h"

#include <stdlib.h>

typedef struct {
    ClewTurn *turn;
    ClewSwap swap;
    ClewHeld held;
    int n_done; /* of a forced call; its items name them */
} Completion;

#define COMPLETION(name)                                                                           \
    CLEW_TURN(name);                                                                               \
    __attribute__((cleanup(end))) Completion call = {&turn}

static void end(Completion *call) {
    clew_release_held(&call->held);
    clew_swap_out(&call->swap);
}

static const ClewItem *items_of(const Completion *call) {
    return &clew_rank.items[call->turn->step->first_item];
}

/* Waits for the recorded requests one by one without freeing them, so that the rank can halt
 * between two and the real call that follows returns at once. */
static void await_recorded(Completion *call, MPI_Request *requests, int n, bool frees) {
    const ClewPlanStep *step = clew_turn_is_forced(call->turn) ? call->turn->step : NULL;
    call->n_done = step && items_of(call)->index != CLEW_NO_ITEM ? (int)step->n_items : 0;
    for (int i = 0; frees && i < call->n_done; i++)
        clew_note_completed(requests[items_of(call)[i].index]);
    call->swap = clew_swap_in(requests, n);
    call->held = clew_held_among(requests, n);
    for (int i = 0, done = 0; i < call->n_done; i++) {
        const ClewItem *item = clew_turn_item(call->turn, (uint32_t)i);
        if (!frees || item->treatment != CLEW_MUST_WAIT)
            CLEW_POLL_UNTIL(
                done, PMPI_Request_get_status(requests[item->index], &done, MPI_STATUS_IGNORE));
    }
}

static void begin_wait(Completion *call, MPI_Request *requests, int n) {
    ClewAttempt attempt = clew_attempt_on(requests, n);
    clew_turn_take(call->turn, &attempt);
    await_recorded(call, requests, n, true);
}

/* Returns whether the test is to fail. One of idle requests counts as a miss, but succeeds. */
static bool misses(Completion *call, MPI_Request *requests, int n, bool frees) {
    ClewAttempt attempt = clew_attempt_on(requests, n);
    if (!clew_turn_poll(call->turn, &attempt))
        return !clew_are_idle(requests, n);
    await_recorded(call, requests, n, frees);
    if (!call->turn->step && clew_rank.is_live && clew_rank.header->yields)
        sched_yield();
    return false;
}

static int complete_any(const Completion *call, int *index, MPI_Status *status) {
    *index = (int)items_of(call)->index;
    return PMPI_Wait(&call->swap.requests[*index], status);
}

static int complete_some(const Completion *call, int *n_done, int *indexes, MPI_Status *statuses) {
    MPI_Request *chosen = clew_rank_allocate((size_t)call->n_done * sizeof(MPI_Request));
    *n_done = call->n_done;
    for (int i = 0; i < call->n_done; i++) {
        indexes[i] = (int)items_of(call)[i].index;
        chosen[i] = call->swap.requests[indexes[i]];
    }
    int error = PMPI_Waitall(call->n_done, chosen, statuses);
    for (int i = 0; i < call->n_done; i++)
        call->swap.requests[indexes[i]] = chosen[i];
    free(chosen);
    return error;
}

CLEW_WRAPPER MPI_Wait(MPI_Request *request, MPI_Status *status) {
    COMPLETION("MPI_Wait");
    begin_wait(&call, request, 1);
    return clew_yielding_wait(MPI_SUCCESS, request, status);
}

CLEW_WRAPPER MPI_Waitall(int n, MPI_Request *requests, MPI_Status *statuses) {
    COMPLETION("MPI_Waitall");
    begin_wait(&call, requests, n);
    return clew_yielding_waitall(n, requests, statuses);
}

CLEW_WRAPPER MPI_Waitany(int n, MPI_Request *requests, int *index, MPI_Status *status) {
    COMPLETION("MPI_Waitany");
    begin_wait(&call, requests, n);
    int done = 0;
    return call.n_done ? complete_any(&call, index, status)
                       : CLEW_POLL_UNTIL(done, PMPI_Testany(n, requests, index, &done, status));
}

CLEW_WRAPPER MPI_Waitsome(int n, MPI_Request *requests, int *n_done, int *indexes,
                          MPI_Status *statuses) {
    COMPLETION("MPI_Waitsome");
    begin_wait(&call, requests, n);
    if (call.n_done)
        return complete_some(&call, n_done, indexes, statuses);
    return CLEW_POLL_UNTIL(*n_done != 0, PMPI_Testsome(n, requests, n_done, indexes, statuses));
}

static int fail_test(int *done) {
    *done = 0;
    return MPI_SUCCESS;
}

CLEW_WRAPPER MPI_Test(MPI_Request *request, int *done, MPI_Status *status) {
    COMPLETION("MPI_Test");
    if (misses(&call, request, 1, true))
        return fail_test(done);
    return CLEW_POLL_UNTIL(*done || !call.n_done, PMPI_Test(request, done, status));
}

CLEW_WRAPPER MPI_Testall(int n, MPI_Request *requests, int *done, MPI_Status *statuses) {
    COMPLETION("MPI_Testall");
    if (misses(&call, requests, n, true))
        return fail_test(done);
    return CLEW_POLL_UNTIL(*done || !call.n_done, PMPI_Testall(n, requests, done, statuses));
}

CLEW_WRAPPER MPI_Request_get_status(MPI_Request request, int *done, MPI_Status *status) {
    COMPLETION("MPI_Request_get_status");
    if (misses(&call, &request, 1, false))
        return fail_test(done);
    int error = PMPI_Request_get_status(request, done, status);
    if (call.held.n > 0 && error == MPI_SUCCESS && *done)
        clew_release_collective(request);
    return error;
}

CLEW_WRAPPER MPI_Testany(int n, MPI_Request *requests, int *index, int *done, MPI_Status *status) {
    COMPLETION("MPI_Testany");
    if (misses(&call, requests, n, true)) {
        *index = MPI_UNDEFINED;
        return fail_test(done);
    }
    if (!call.n_done)
        return PMPI_Testany(n, requests, index, done, status);
    *done = 1;
    return complete_any(&call, index, status);
}

CLEW_WRAPPER MPI_Testsome(int n, MPI_Request *requests, int *n_done, int *indexes,
                          MPI_Status *statuses) {
    COMPLETION("MPI_Testsome");
    if (misses(&call, requests, n, true))
        return fail_test(n_done);
    return call.n_done ? complete_some(&call, n_done, indexes, statuses)
                       : PMPI_Testsome(n, requests, n_done, indexes, statuses);
}
