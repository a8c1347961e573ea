/* The Wait and Test families. A test is recorded only if it completes something. */
#include "calls.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

typedef enum { ONE, ALL, ANY, SOME } Quorum;

typedef struct {
    Quorum quorum;
    int n;
    MPI_Request *requests;
    int *index_or_count;
    int *indexes;
    MPI_Status *statuses;
} Completion;

static int test(const Completion *c, int *done) {
    if (c->quorum == ONE)
        return PMPI_Test(c->requests, done, c->statuses);
    if (c->quorum == ALL)
        return PMPI_Testall(c->n, c->requests, done, c->statuses);
    if (c->quorum == ANY)
        return PMPI_Testany(c->n, c->requests, c->index_or_count, done, c->statuses);
    int error = PMPI_Testsome(c->n, c->requests, c->index_or_count, c->indexes, c->statuses);
    *done = error == MPI_SUCCESS && *c->index_or_count != 0;
    return error;
}

static int block(const Completion *c) {
    while (clew_yields) {
        int done = 0;
        int error = test(c, &done);
        if (error != MPI_SUCCESS || done)
            return error;
        sched_yield();
    }
    if (c->quorum == ONE)
        return PMPI_Wait(c->requests, c->statuses);
    if (c->quorum == ALL)
        return PMPI_Waitall(c->n, c->requests, c->statuses);
    if (c->quorum == ANY)
        return PMPI_Waitany(c->n, c->requests, c->index_or_count, c->statuses);
    return PMPI_Waitsome(c->n, c->requests, c->index_or_count, c->indexes, c->statuses);
}

static int leave(int error, const Completion *c) {
    if (error != MPI_SUCCESS || c->quorum <= ALL)
        return clew_leave_with_completions(error, c->n, NULL, c->statuses);
    if (*c->index_or_count == MPI_UNDEFINED)
        return clew_leave_with_completions(error, 0, NULL, NULL);
    if (c->quorum == ANY)
        return clew_leave_with_completions(error, 1, c->index_or_count, c->statuses);
    return clew_leave_with_completions(error, *c->index_or_count, c->indexes, c->statuses);
}

/* `done` is NULL for a wait. Completing a request overwrites its handle, hence `handles`. */
static int complete_with(ClewCaller caller, const Completion *c, int *done, MPI_Request *handles) {
    if (!done) {
        clew_enter_with_requests(caller, c->requests, c->n);
        return leave(block(c), c);
    }
    for (int i = 0; c->requests && i < c->n; i++)
        handles[i] = c->requests[i];
    int error = test(c, done);
    if (error == MPI_SUCCESS && !*done) {
        clew_count_failed_poll();
        return error;
    }
    clew_enter_with_requests(caller, c->requests ? handles : NULL, c->n);
    return leave(error, c);
}

/* A wildcard's source and tag are only in the status, so one is supplied where it is ignored. */
static int complete(ClewCaller caller, Completion c, int *done) {
    enum { FEW = 4 };
    MPI_Status few_statuses[FEW] = {0};
    MPI_Request few_handles[FEW];
    MPI_Status *statuses = c.n > FEW ? calloc((size_t)c.n, sizeof(MPI_Status)) : NULL;
    MPI_Request *handles = c.n > FEW ? calloc((size_t)c.n, sizeof(MPI_Request)) : NULL;
    int error;
    if (c.n > FEW && (!statuses || !handles)) {
        error = done ? test(&c, done) : block(&c);
    } else {
        if (c.statuses == MPI_STATUSES_IGNORE)
            c.statuses = statuses ? statuses : few_statuses;
        error = complete_with(caller, &c, done, handles ? handles : few_handles);
    }
    free(statuses);
    free(handles);
    return error;
}

CLEW_WRAPPER MPI_Wait(MPI_Request *request, MPI_Status *status) {
    return complete(CLEW_CALLER(Wait), (Completion){ONE, 1, request, NULL, NULL, status}, NULL);
}

CLEW_WRAPPER MPI_Test(MPI_Request *request, int *flag, MPI_Status *status) {
    return complete(CLEW_CALLER(Test), (Completion){ONE, 1, request, NULL, NULL, status}, flag);
}

CLEW_WRAPPER MPI_Waitall(int n, MPI_Request requests[], MPI_Status statuses[]) {
    return complete(CLEW_CALLER(Waitall), (Completion){ALL, n, requests, NULL, NULL, statuses},
                    NULL);
}

CLEW_WRAPPER MPI_Testall(int n, MPI_Request requests[], int *flag, MPI_Status statuses[]) {
    return complete(CLEW_CALLER(Testall), (Completion){ALL, n, requests, NULL, NULL, statuses},
                    flag);
}

CLEW_WRAPPER MPI_Waitany(int n, MPI_Request requests[], int *index, MPI_Status *status) {
    return complete(CLEW_CALLER(Waitany), (Completion){ANY, n, requests, index, NULL, status},
                    NULL);
}

CLEW_WRAPPER MPI_Testany(int n, MPI_Request requests[], int *index, int *flag, MPI_Status *status) {
    return complete(CLEW_CALLER(Testany), (Completion){ANY, n, requests, index, NULL, status},
                    flag);
}

CLEW_WRAPPER MPI_Waitsome(int n, MPI_Request requests[], int *count, int indexes[],
                          MPI_Status statuses[]) {
    return complete(CLEW_CALLER(Waitsome),
                    (Completion){SOME, n, requests, count, indexes, statuses}, NULL);
}

CLEW_WRAPPER MPI_Testsome(int n, MPI_Request requests[], int *count, int indexes[],
                          MPI_Status statuses[]) {
    return complete(CLEW_CALLER(Testsome),
                    (Completion){SOME, n, requests, count, indexes, statuses}, &(int){0});
}

CLEW_WRAPPER MPI_Request_free(MPI_Request *request) {
    clew_enter_with_requests(CLEW_CALLER(Request_free), request, 1);
    return clew_leave(PMPI_Request_free(request));
}
