/* The start and end of OpenSHMEM, and of each of its calls. Open MPI's starts MPI unless the
 * program has, and always ends it. */
#include "mpi/lifetime.h"
#include "accesses/origins.h"
#include "mpi/objects.h"
#include "process/ending.h"
#include "shmem/objects.h"
#include "shmem/wrappers.h"

#include <stdlib.h>

__thread bool clew_is_in_shmem;

static bool has_started;

void clew_shmem_leave(const ClewShmemCall *call) {
    if (!call->caller)
        return;
    clew_leave(MPI_SUCCESS);
    if (call->transfer) {
        call->transfer->filling = CLEW_FILLS_ALL;
        clew_close_transfer(call->transfer, MPI_SUCCESS, NULL);
    }
    if (call->caller->type->function->quiets == CLEW_QUIETS_ALL)
        clew_complete_origins(call->caller, MPI_SUCCESS, CLEW_SYMMETRIC_WINDOW, MPI_ANY_SOURCE);
    clew_is_in_shmem = false;
}

/* What is still under way may lie in frames that have returned, so it is dropped unread. */
static void enter_finalize(ClewCaller *caller) {
    clew_complete_origins(caller, MPI_ERR_RMA_SYNC, CLEW_SYMMETRIC_WINDOW, MPI_ANY_SOURCE);
    clew_conceal_allocation(caller, NULL);
    clew_enter_finalize(caller);
}

/* A program may leave that to the library's own handler, which runs after this one. */
static void finalize_at_exit(int status, void *unused) {
    (void)unused;
    CLEW_SHMEM_CALLER(finalize);
    if (status != 0 || !clew_shmem_begin())
        return;
    enter_finalize(&caller);
    clew_leave_finalize(MPI_SUCCESS);
}

typedef struct {
    ClewCaller *caller; /* NULL for a second start, which does nothing */
    ClewThreadIds threads;
} Start;

static Start begin_start(ClewCaller *caller) {
    if (has_started)
        return (Start){0};
    has_started = clew_is_in_shmem = true;
    clew_begin_start();
    return (Start){caller, clew_list_threads()};
}

/* Programs call it from any thread without asking for a level, so the records always need the lock.
 */
static void end_start(Start *start) {
    CLEW_AUTO_THREAD_IDS before = start->threads;
    int has_mpi = 0;
    if (!start->caller)
        return;
    clew_is_in_shmem = false;
    PMPI_Initialized(&has_mpi);
    if (!has_mpi)
        return;
    if (clew_tracer.has_world) {
        clew_enter_creation(start->caller, MPI_COMM_WORLD, NULL);
        clew_leave_creation(start->caller, MPI_SUCCESS, CLEW_NOTHING_MADE, NULL);
    } else {
        clew_start_world(start->caller, MPI_SUCCESS, &before);
    }
    clew_allow_bias();
    clew_tracer.has_threads = true;
    clew_expose_static_data(start->caller);
    on_exit(finalize_at_exit, NULL);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define STARTS(Result, name, parameters, arguments)                                                \
    CLEW_SHMEM_DEFINE(Result, name, parameters) {                                                  \
        CLEW_SHMEM_CALLER(init);                                                                   \
        Start start __attribute__((cleanup(end_start))) = begin_start(&caller);                    \
        return p##name arguments;                                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

STARTS(void, shmem_init, (void), ())
STARTS(int, shmem_init_thread, (int required, int *provided), (required, provided))
STARTS(void, start_pes, (int unused), (unused))

CLEW_SHMEM_DEFINE(void, shmem_finalize, (void)) {
    CLEW_SHMEM_CALLER(finalize);
    bool is_recorded = clew_shmem_begin();
    if (is_recorded)
        enter_finalize(&caller);
    pshmem_finalize();
    if (is_recorded)
        clew_leave_finalize(MPI_SUCCESS);
}

CLEW_SHMEM_DEFINE(void, shmem_global_exit, (int status)) {
    CLEW_SHMEM_CALLER(global_exit);
    if (clew_shmem_begin()) {
        clew_enter_with_number(&caller, status);
        clew_note_abort();
    }
    pshmem_global_exit(status);
}

extern int pshmem_my_pe(void) __attribute__((weak));

/* Once is enough to say that the trace lacks what goes through such pointers. */
CLEW_SHMEM_DEFINE(void *, shmem_ptr, (const void *address, int pe)) {
    static bool has_told;
    CLEW_SHMEM_CALLER(ptr);
    void *pointer = pshmem_ptr(address, pe);
    if (pointer && pe != pshmem_my_pe() &&
        !__atomic_exchange_n(&has_told, true, __ATOMIC_RELAXED)) {
        clew_enter(&caller);
        clew_leave(MPI_SUCCESS);
    }
    return pointer;
}
