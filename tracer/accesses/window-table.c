/* The wrappers of one-sided calls, in the manner of mpi/call-table.c. */
#include "accesses/origins.h"
#include "accesses/window-memory.h"
#include "mpi/misses.h"
#include "mpi/wrappers.h"

#define MEMORY(address, bytes, step, traits, is_programs)                                          \
    (&(ClewWindowMemory){address, bytes, step, traits, info, is_programs})
#define MAKES_WINDOW(width, call, memory, ...)                                                     \
    WRAPPER(width, call, clew_enter_creation(&caller, comm, NULL),                                 \
            AND_THEN(MADE_ON_COMM(REAL(width, call)(__VA_ARGS__), winptr),                         \
                     clew_note_window(&caller, *winptr, memory)),                                  \
            __VA_ARGS__)

#define ORIGIN(address, n, type) ((ClewMessageBuffer){address, n, type, true})
#define OPERAND(address, n, type) (op == MPI_NO_OP ? UNUSED : ORIGIN(address, n, type))
#define UNUSED ((ClewMessageBuffer){0})
#define ENTER_ACCESS(...)                                                                          \
    const ClewRemoteAccess *access = (&(ClewRemoteAccess){win, rank, place, __VA_ARGS__});         \
    clew_enter_remote_access(&caller, access);                                                     \
    ClewTransfer *transfer __attribute__((unused)) =                                               \
        CLEW_HAS_BAD_DATA ? NULL : clew_open_origin(&caller, access)

/* An access that fails takes its window's buffers with it, since the rest may be lost too. */
static int leave_access(const ClewCaller *caller, int error, MPI_Win window) {
    return clew_leave(error) == MPI_SUCCESS
               ? MPI_SUCCESS
               : clew_complete_origins(caller, error, window, MPI_ANY_SOURCE);
}

#define ACCESSING(width, call, entry, ...)                                                         \
    WRAPPER(width, call, entry, leave_access(&caller, REAL(width, call)(__VA_ARGS__), win),        \
            __VA_ARGS__)
#define ACCESS(width, call, immediate, entry, ...)                                                 \
    ACCESSING(width, call, entry, __VA_ARGS__) MOVING(width, immediate, entry, __VA_ARGS__)

#define ON_WINDOW ENTER_ON(win, CLEW_STREAM_NO_ROOT)
#define ON_TARGET ENTER_ON(win, clew_stored_rank(rank))
#define ASSERTING(entry)                                                                           \
    entry;                                                                                         \
    clew_note_assertions(assertion)
#define COMPLETING(width, call, entry, target, ...)                                                \
    WRAPPER(                                                                                       \
        width, call, entry;                                                                        \
        await_origins(&caller),                                                                    \
        clew_complete_origins(&caller, clew_leave(REAL(width, call)(__VA_ARGS__)), win, target),   \
        __VA_ARGS__)

/* A buffer whose frame is gone may well crash the call that completes it. */
static void await_origins(const ClewCaller *caller) {
    if (clew_buffer_settings.is_on)
        clew_await_transfers(caller);
}

static int leave_free(const ClewCaller *caller, int error, MPI_Win window, uint32_t number) {
    clew_forget_object(caller, error, CLEW_KEY(window), number);
    return clew_leave(error);
}

/* The window's memory and handle may go to another thread as soon as MPI has them back. */
static uint32_t enter_free(ClewCaller *caller, MPI_Win window) {
    uint32_t number = clew_enter_on_object(caller, CLEW_KEY(window), CLEW_STREAM_NO_ROOT, NULL);
    clew_complete_origins(caller, MPI_ERR_RMA_SYNC, window, MPI_ANY_SOURCE);
    clew_conceal(caller, window, NULL);
    return number;
}

// clang-format off

#define TARGET rank, place, targetcount, targettype
#define TO_TARGET(...) ENTER_ACCESS(targetcount, targettype, __VA_ARGS__)
#define EVERY_TARGET MPI_ANY_SOURCE

BOTH(MAKES_WINDOW, Win_create, MEMORY(base, size, unit, 0, true),
     base, size, unit, info, comm, winptr)
BOTH(MAKES_WINDOW, Win_allocate, MEMORY(*(void **)buffer, size, unit, 0, false),
     size, unit, info, comm, buffer, winptr)
BOTH(MAKES_WINDOW, Win_allocate_shared, MEMORY(*(void **)buffer, size, unit, CLEW_WINDOW_SHARED, false),
     size, unit, info, comm, buffer, winptr)
PLAIN(MAKES_WINDOW, Win_create_dynamic, MEMORY(NULL, 0, 1, CLEW_WINDOW_DYNAMIC, false),
      info, comm, winptr)
PLAIN(WRAPPER, Win_attach, ON_WINDOW,
      AND_THEN(clew_leave(PMPI_Win_attach(win, base, size)), clew_note_attached(&caller, win, base, size)),
      win, base, size)
PLAIN(RETURNING, Win_detach, ON_WINDOW; if (detached) clew_conceal(&caller, win, detached), win, detached)
PLAIN(WRAPPER, Win_free,
      MPI_Win window = winptr ? *winptr : MPI_WIN_NULL; uint32_t number = enter_free(&caller, window),
      leave_free(&caller, PMPI_Win_free(winptr), window, number), winptr)

BOTH(ACCESS, Put, Rput, TO_TARGET(MPI_OP_NULL, ORIGIN(sendbuf, count, datatype)),
     sendbuf, count, datatype, TARGET, win)
BOTH(ACCESS, Get, Rget, TO_TARGET(MPI_OP_NULL, UNUSED, ORIGIN(recvbuf, count, datatype)),
     recvbuf, count, datatype, TARGET, win)
BOTH(ACCESS, Accumulate, Raccumulate, TO_TARGET(op, ORIGIN(sendbuf, count, datatype)),
     sendbuf, count, datatype, TARGET, op, win)
BOTH(ACCESS, Get_accumulate, Rget_accumulate,
     TO_TARGET(op, OPERAND(sendbuf, count, datatype), ORIGIN(recvbuf, recvcount, recvtype)),
     sendbuf, count, datatype, recvbuf, recvcount, recvtype, TARGET, op, win)
PLAIN(ACCESSING, Fetch_and_op,
      ENTER_ACCESS(1, datatype, op, OPERAND(sendbuf, 1, datatype), ORIGIN(recvbuf, 1, datatype)),
      sendbuf, recvbuf, datatype, rank, place, op, win)
PLAIN(ACCESSING, Compare_and_swap,
      ENTER_ACCESS(1, datatype, MPI_OP_NULL, ORIGIN(sendbuf, 1, datatype), ORIGIN(recvbuf, 1, datatype), comparebuf),
      sendbuf, comparebuf, recvbuf, datatype, rank, place, win)

PLAIN(COMPLETING, Win_fence, ASSERTING(ENTER_COLLECTIVE(win, 0, MPI_OP_NULL)), EVERY_TARGET, assertion, win)
PLAIN(RETURNING,  Win_post,  ASSERTING(clew_enter_with_group(&caller, win, group)), group, assertion, win)
PLAIN(RETURNING,  Win_start, ASSERTING(clew_enter_with_group(&caller, win, group)), group, assertion, win)
PLAIN(RETURNING,  Win_lock,  ASSERTING(clew_enter_lock(&caller, win, rank, mode)), mode, rank, assertion, win)
PLAIN(RETURNING,  Win_lock_all,        ASSERTING(ON_WINDOW), assertion, win)
PLAIN(RETURNING,  Win_wait,            ON_WINDOW, win)
PLAIN(RETURNING,  Win_sync,            ON_WINDOW, win)
PLAIN(COMPLETING, Win_complete,        ON_WINDOW, EVERY_TARGET, win)
PLAIN(COMPLETING, Win_unlock,          ON_TARGET, rank, rank, win)
PLAIN(COMPLETING, Win_flush,           ON_TARGET, rank, rank, win)
PLAIN(COMPLETING, Win_flush_local,     ON_TARGET, rank, rank, win)
PLAIN(COMPLETING, Win_unlock_all,      ON_WINDOW, EVERY_TARGET, win)
PLAIN(COMPLETING, Win_flush_all,       ON_WINDOW, EVERY_TARGET, win)
PLAIN(COMPLETING, Win_flush_local_all, ON_WINDOW, EVERY_TARGET, win)

// clang-format on

CLEW_WRAPPER MPI_Win_test(MPI_Win win, int *done) {
    CLEW_CALLER(Win_test);
    CLEW_CHECK(Win_test, win, done);
    ClewPoll poll = clew_begin_poll(&caller, &win, sizeof(MPI_Win));
    if (!poll.is_put_off)
        ON_WINDOW;
    int error = PMPI_Win_test(win, done);
    bool missed = error == MPI_SUCCESS && !*done;
    if (missed && clew_tracer.yields)
        sched_yield();
    if (missed && clew_count_miss(&poll))
        return CLEW_CHECKED(error);
    if (poll.is_put_off)
        ON_WINDOW;
    if (!missed)
        return CLEW_CHECKED(clew_leave(error));
    clew_leave_with_miss(&poll);
    return CLEW_CHECKED(error);
}
