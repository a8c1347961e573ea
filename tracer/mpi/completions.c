/* The calls that start, complete, cancel and free requests. */
#include "buffers/records.h"
#include "buffers/requests.h"
#include "buffers/settings.h"
#include "mpi/misses.h"
#include "mpi/yield.h"
#include "process/guidance.h"
#include "rules/glance.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FEW = 32 };

typedef struct {
    int n;
    MPI_Status statuses[];
} Statuses;

/* A Wait or Test in progress. */
typedef struct {
    ClewPoll poll;
    int n;
    MPI_Status *statuses; /* the program's, or else the tracer's few or many */
    Statuses *many_statuses;
    const MPI_Request *home;
    MPI_Request *copy; /* of the requests before MPI changed them; NULL unless it is needed */
    uint64_t began_at;
    uint64_t n_transfers; /* by then; 0 if none is followed */
    MPI_Status few_statuses[FEW];
    MPI_Request few_requests[FEW];
} Completion;

/* Zeroed. It is kept from call to call, since a Waitsome uses only a little of it. */
static Statuses *spare_statuses;

static Statuses *take_statuses(int n) {
    Statuses *taken = __atomic_exchange_n(&spare_statuses, NULL, __ATOMIC_ACQ_REL);
    if (taken && taken->n >= n)
        return taken;
    free(taken);
    taken = calloc(1, sizeof *taken + (size_t)n * sizeof(MPI_Status));
    if (taken) {
        taken->n = n;
    } else if (clew_lock()) {
        clew_writer_give_up(ENOMEM);
        clew_unlock();
    }
    return taken;
}

static void give_statuses_back(Statuses *taken, int n_used) {
    memset(taken->statuses, 0, (size_t)n_used * sizeof(MPI_Status));
    free(__atomic_exchange_n(&spare_statuses, taken, __ATOMIC_ACQ_REL));
}

/* MPI sets only part of a send's status, and zeros are the cheapest to store. Both MPIs have one
 * value for MPI_STATUS_IGNORE and MPI_STATUSES_IGNORE. */
static inline void prepare(Completion *call, ClewCaller *caller, int n, MPI_Status *statuses,
                           int n_statuses) {
    call->poll.caller = caller;
    call->poll.is_put_off = false;
    call->n = n > 0 ? n : 0;
    call->copy = NULL;
    call->n_transfers = 0;
    call->many_statuses = NULL;
    call->statuses = statuses;
    if (statuses != MPI_STATUSES_IGNORE)
        return;
    if (n_statuses <= FEW) {
        call->statuses = call->few_statuses;
        for (int i = 0; i < n_statuses; i++) {
            call->few_statuses[i] = (MPI_Status){0};
            __asm__(""); /* or the loop would become a string instruction, which is slow to start */
        }
    } else if ((call->many_statuses = take_statuses(n_statuses))) {
        call->statuses = call->many_statuses->statuses;
    }
}

static inline bool copy_requests(Completion *call, const MPI_Request *requests) {
    if (call->copy || !requests || call->n == 0)
        return true;
    call->copy =
        call->n <= FEW ? call->few_requests : malloc((size_t)call->n * sizeof(MPI_Request));
    if (call->n == 1)
        *call->copy = *requests;
    else if (call->copy)
        memcpy(call->copy, requests, (size_t)call->n * sizeof(MPI_Request));
    return call->copy;
}

static inline void follow_transfers(Completion *call, const MPI_Request *requests) {
    call->home = requests;
    if (!__atomic_load_n(&clew_n_live_transfers, __ATOMIC_RELAXED))
        return;
    if (!copy_requests(call, requests))
        __atomic_add_fetch(&clew_era, 1, __ATOMIC_RELAXED);
    if (call->copy)
        call->n_transfers = __atomic_load_n(&clew_n_transfers, __ATOMIC_RELAXED);
}

static inline void begin_wait(Completion *call, const MPI_Request *requests) {
    clew_enter_with_requests(call->poll.caller, requests, call->n);
    follow_transfers(call, requests);
    if (call->n_transfers)
        clew_await_transfers(call->poll.caller);
}

static void begin_test(Completion *call, const MPI_Request *requests) {
    size_t size = requests ? (size_t)call->n * sizeof(MPI_Request) : 0;
    call->poll = clew_begin_poll(call->poll.caller, requests, size);
    call->poll.is_put_off = call->poll.is_put_off && copy_requests(call, requests);
    if (!call->poll.is_put_off) {
        begin_wait(call, requests);
        return;
    }
    follow_transfers(call, requests);
    call->began_at = __atomic_load_n(&clew_tracer.n_requests, __ATOMIC_RELAXED);
}

static inline int release(Completion *call, int error, int n_done) {
    if (call->n > FEW) {
        if (call->many_statuses)
            give_statuses_back(call->many_statuses, n_done);
        free(call->copy);
    }
    return error;
}

static inline void enter_late(const Completion *call) {
    if (call->poll.is_put_off)
        clew_enter_with_old_requests(call->poll.caller, call->copy, call->n, call->home,
                                     call->began_at);
}

static inline int end_with(Completion *call, int error, int n_done, const int *indexes) {
    enter_late(call);
    clew_leave_with_completions(error, n_done, indexes, call->statuses);
    if (CLEW_RARELY(__atomic_load_n(&clew_rules.n_active, __ATOMIC_RELAXED)) &&
        call->poll.caller->type->function->role == CLEW_CALL_COMPLETION)
        clew_note_completions(call->home, call->n, error, n_done, indexes);
    if (call->n_transfers)
        clew_complete_transfers(call->poll.caller,
                                &(ClewAwaited){call->copy, call->home, call->n, call->n_transfers},
                                error, n_done, indexes, call->statuses);
    return release(call, error, n_done);
}

static int end_any(Completion *call, int error, const int *index) {
    bool found = clew_took_effect(error) && *index != MPI_UNDEFINED;
    return end_with(call, error, found, index);
}

static int end_some(Completion *call, int error, const int *n_done, const int *indexes) {
    bool found = clew_took_effect(error) && *n_done != MPI_UNDEFINED;
    return end_with(call, error, found ? *n_done : 0, indexes);
}

static bool are_null(const MPI_Request *requests, int n) {
    for (int i = 0; requests && i < n; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            return false;
    return true;
}

CLEW_WRAPPER MPI_Wait(MPI_Request *request, MPI_Status *status) {
    CLEW_CALLER(Wait);
    CLEW_CHECK(Wait, request, status);
    Completion call;
    prepare(&call, &caller, 1, status, 1);
    begin_wait(&call, request);
    int error = clew_tracer.yields ? clew_yielding_wait(MPI_SUCCESS, request, call.statuses)
                                   : PMPI_Wait(request, call.statuses);
    return CLEW_CHECKED(end_with(&call, error, 1, NULL));
}

CLEW_WRAPPER MPI_Waitall(int n, MPI_Request *requests, MPI_Status *statuses) {
    CLEW_CALLER(Waitall);
    CLEW_CHECK(Waitall, n, requests, statuses);
    Completion call;
    prepare(&call, &caller, n, statuses, n);
    begin_wait(&call, requests);
    int error = clew_tracer.yields ? clew_yielding_waitall(n, requests, call.statuses)
                                   : PMPI_Waitall(n, requests, call.statuses);
    return CLEW_CHECKED(end_with(&call, error, call.n, NULL));
}

CLEW_WRAPPER MPI_Waitany(int n, MPI_Request *requests, int *index, MPI_Status *status) {
    CLEW_CALLER(Waitany);
    CLEW_CHECK(Waitany, n, requests, index, status);
    Completion call;
    prepare(&call, &caller, n, status, 1);
    begin_wait(&call, requests);
    int done = 0;
    int error = clew_tracer.yields
                    ? CLEW_POLL_UNTIL(done, PMPI_Testany(n, requests, index, &done, call.statuses))
                    : PMPI_Waitany(n, requests, index, call.statuses);
    return CLEW_CHECKED(end_any(&call, error, index));
}

CLEW_WRAPPER MPI_Waitsome(int n, MPI_Request *requests, int *n_done, int *indexes,
                          MPI_Status *statuses) {
    CLEW_CALLER(Waitsome);
    CLEW_CHECK(Waitsome, n, requests, n_done, indexes, statuses);
    Completion call;
    prepare(&call, &caller, n, statuses, n);
    begin_wait(&call, requests);
    int error = clew_tracer.yields
                    ? CLEW_POLL_UNTIL(*n_done != 0,
                                      PMPI_Testsome(n, requests, n_done, indexes, call.statuses))
                    : PMPI_Waitsome(n, requests, n_done, indexes, call.statuses);
    return CLEW_CHECKED(end_some(&call, error, n_done, indexes));
}

/* Under --yield, a program's own polling loop has to give way too. */
static int miss(Completion *call) {
    if (clew_tracer.yields)
        sched_yield();
    if (!clew_count_miss(&call->poll)) {
        enter_late(call);
        clew_leave_with_miss(&call->poll);
    }
    return release(call, MPI_SUCCESS, 0);
}

/* A test of null requests succeeds, but gets nothing done and is repeated like a failed one. */
static int end_test_of_all(Completion *call, int error, const int *done, bool were_null) {
    if (error == MPI_SUCCESS && (!*done || were_null))
        return miss(call);
    return end_with(call, error, call->n, NULL);
}

static int end_test_of_any(Completion *call, int error, const int *index, const int *done) {
    if (error == MPI_SUCCESS && (!*done || *index == MPI_UNDEFINED))
        return miss(call);
    return end_any(call, error, index);
}

static int end_test_of_some(Completion *call, int error, const int *n_done, const int *indexes) {
    if (error == MPI_SUCCESS && (*n_done == 0 || *n_done == MPI_UNDEFINED))
        return miss(call);
    return end_some(call, error, n_done, indexes);
}

CLEW_WRAPPER MPI_Test(MPI_Request *request, int *done, MPI_Status *status) {
    CLEW_CALLER(Test);
    CLEW_CHECK(Test, request, done, status);
    Completion call;
    prepare(&call, &caller, 1, status, 1);
    begin_test(&call, request);
    bool was_null = are_null(request, 1);
    return CLEW_CHECKED(
        end_test_of_all(&call, PMPI_Test(request, done, call.statuses), done, was_null));
}

CLEW_WRAPPER MPI_Testall(int n, MPI_Request *requests, int *done, MPI_Status *statuses) {
    CLEW_CALLER(Testall);
    CLEW_CHECK(Testall, n, requests, done, statuses);
    Completion call;
    prepare(&call, &caller, n, statuses, n);
    begin_test(&call, requests);
    bool were_null = are_null(requests, n);
    return CLEW_CHECKED(
        end_test_of_all(&call, PMPI_Testall(n, requests, done, call.statuses), done, were_null));
}

CLEW_WRAPPER MPI_Request_get_status(MPI_Request handle, int *done, MPI_Status *status) {
    CLEW_CALLER(Request_get_status);
    const MPI_Request *request = &handle;
    CLEW_CHECK(Request_get_status, request, done, status);
    Completion call;
    prepare(&call, &caller, 1, status, 1);
    begin_test(&call, request);
    return CLEW_CHECKED(end_test_of_all(&call, PMPI_Request_get_status(handle, done, call.statuses),
                                        done, handle == MPI_REQUEST_NULL));
}

CLEW_WRAPPER MPI_Testany(int n, MPI_Request *requests, int *index, int *done, MPI_Status *status) {
    CLEW_CALLER(Testany);
    CLEW_CHECK(Testany, n, requests, index, done, status);
    Completion call;
    prepare(&call, &caller, n, status, 1);
    begin_test(&call, requests);
    int error = PMPI_Testany(n, requests, index, done, call.statuses);
    return CLEW_CHECKED(end_test_of_any(&call, error, index, done));
}

CLEW_WRAPPER MPI_Testsome(int n, MPI_Request *requests, int *n_done, int *indexes,
                          MPI_Status *statuses) {
    CLEW_CALLER(Testsome);
    CLEW_CHECK(Testsome, n, requests, n_done, indexes, statuses);
    Completion call;
    prepare(&call, &caller, n, statuses, n);
    begin_test(&call, requests);
    int error = PMPI_Testsome(n, requests, n_done, indexes, call.statuses);
    return CLEW_CHECKED(end_test_of_some(&call, error, n_done, indexes));
}

#if HAS_MPI_4_1
/* MPICH declared these arrays without const before 4.3. */
#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION < 40300000
#define INSPECTED MPI_Request
#else
#define INSPECTED const MPI_Request
#endif

CLEW_WRAPPER MPI_Request_get_status_all(int n, INSPECTED *requests, int *done,
                                        MPI_Status *statuses) {
    CLEW_CALLER(Request_get_status_all);
    CLEW_CHECK(Request_get_status_all, n, requests, done, statuses);
    Completion call;
    prepare(&call, &caller, n, statuses, n);
    begin_test(&call, requests);
    int error = PMPI_Request_get_status_all(n, requests, done, call.statuses);
    return CLEW_CHECKED(end_test_of_all(&call, error, done, are_null(requests, n)));
}

CLEW_WRAPPER MPI_Request_get_status_any(int n, INSPECTED *requests, int *index, int *done,
                                        MPI_Status *status) {
    CLEW_CALLER(Request_get_status_any);
    CLEW_CHECK(Request_get_status_any, n, requests, index, done, status);
    Completion call;
    prepare(&call, &caller, n, status, 1);
    begin_test(&call, requests);
    int error = PMPI_Request_get_status_any(n, requests, index, done, call.statuses);
    return CLEW_CHECKED(end_test_of_any(&call, error, index, done));
}

CLEW_WRAPPER MPI_Request_get_status_some(int n, INSPECTED *requests, int *n_done, int *indexes,
                                         MPI_Status *statuses) {
    CLEW_CALLER(Request_get_status_some);
    CLEW_CHECK(Request_get_status_some, n, requests, n_done, indexes, statuses);
    Completion call;
    prepare(&call, &caller, n, statuses, n);
    begin_test(&call, requests);
    int error = PMPI_Request_get_status_some(n, requests, n_done, indexes, call.statuses);
    return CLEW_CHECKED(end_test_of_some(&call, error, n_done, indexes));
}
#endif

CLEW_WRAPPER MPI_Start(MPI_Request *request) {
    CLEW_CALLER(Start);
    CLEW_CHECK(Start, request);
    clew_enter_with_requests(&caller, request, 1);
    if (clew_buffer_settings.is_on)
        clew_start_transfers(&caller, request, 1);
    return CLEW_CHECKED(clew_leave(PMPI_Start(request)));
}

CLEW_WRAPPER MPI_Startall(int n, MPI_Request *requests) {
    CLEW_CALLER(Startall);
    CLEW_CHECK(Startall, n, requests);
    clew_enter_with_requests(&caller, requests, n);
    if (clew_buffer_settings.is_on)
        clew_start_transfers(&caller, requests, n);
    return CLEW_CHECKED(clew_leave(PMPI_Startall(n, requests)));
}

CLEW_WRAPPER MPI_Cancel(MPI_Request *request) {
    CLEW_CALLER(Cancel);
    CLEW_CHECK(Cancel, request);
    clew_enter_with_requests(&caller, request, 1);
    __atomic_store_n(&clew_tracer.has_cancelled, true, __ATOMIC_RELAXED);
    return CLEW_CHECKED(clew_leave(PMPI_Cancel(request)));
}

/* Programs often cancel and then free, and this is the last chance to learn whether it worked. */
CLEW_WRAPPER MPI_Request_free(MPI_Request *request) {
    CLEW_CALLER(Request_free);
    CLEW_CHECK(Request_free, request);
    clew_enter_with_requests(&caller, request, 1);
    if (clew_buffer_settings.is_on)
        clew_release_transfer(request);
    MPI_Status status = {0};
    int done = 0;
    if (__atomic_load_n(&clew_tracer.has_cancelled, __ATOMIC_RELAXED) && !are_null(request, 1))
        clew_inspect_request(*request, &done, &status);
    return CLEW_CHECKED(
        clew_leave_with_completions(PMPI_Request_free(request), done != 0, NULL, &status));
}

#if HAS_MPI_4_1
/* The table of calls has no way to name a function without parameters. */
CLEW_WRAPPER MPI_Buffer_flush(void) {
    CLEW_CALLER(Buffer_flush);
    CLEW_CHECK_BARE();
    clew_enter(&caller);
    return CLEW_CHECKED(clew_leave(PMPI_Buffer_flush()));
}

CLEW_WRAPPER MPI_Buffer_iflush(MPI_Request *request) {
    CLEW_CALLER(Buffer_iflush);
    CLEW_CHECK(Buffer_iflush, request);
    clew_enter(&caller);
    return CLEW_CHECKED(clew_leave_with_request(PMPI_Buffer_iflush(request), request));
}
#endif
