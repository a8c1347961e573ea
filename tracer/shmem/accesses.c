/* The wrappers of OpenSHMEM's puts, gets, atomics, waits and locks. */
#include "accesses/origins.h"
#include "mpi/misses.h"
#include "mpi/objects.h"
#include "shmem/objects.h"
#include "shmem/wrappers.h"

#include <sched.h>

typedef struct {
    const volatile void *symmetric;
    int pe;
    size_t count;
    MPI_Datatype datatype;
    MPI_Op reduction;
    const void *local; /* the buffer at the origin, or NULL */
    MPI_Datatype local_type;
} Access;

static ClewTransfer *enter_access(ClewCaller *caller, const Access *own) {
    const ClewFunction *function = caller->type->function;
    ClewMessageBuffer buffer = {own->local, (MPI_Count)own->count,
                                own->local_type ? own->local_type : own->datatype,
                                own->local != NULL};
    ClewRemoteAccess access = {
        CLEW_SYMMETRIC_WINDOW, own->pe,       clew_symmetric_place(own->symmetric),
        buffer.count,          own->datatype, own->reduction};
    *(function->writes ? &access.out : &access.in) = buffer;
    clew_enter_remote_access(caller, &access);
    if (!function->returns_buffers)
        return clew_open_origin(caller, &access);
    return buffer.is_used && clew_buffer_settings.is_on
               ? clew_open_message(caller, &access.out, &access.in, 0)
               : NULL;
}

static ClewTransfer *enter_flush(ClewCaller *caller) {
    clew_enter_on_object(caller, CLEW_KEY(CLEW_SYMMETRIC_WINDOW), CLEW_STREAM_NO_ROOT, NULL);
    return NULL;
}

/* A lock belongs to no rank, so rank 0 stands for its owner. */
static ClewTransfer *enter_on_lock(ClewCaller *caller, const volatile long *lock) {
    if (caller->type->function->epoch == CLEW_EPOCH_LOCK)
        clew_enter_lock(caller, clew_window_of_lock(lock), 0, MPI_LOCK_EXCLUSIVE);
    else
        clew_enter_on_object(caller, CLEW_KEY(clew_window_of_lock(lock)), 0, NULL);
    return NULL;
}

extern int pshmem_my_pe(void) __attribute__((weak));

static ClewTransfer *enter_wait(ClewCaller *caller, const volatile void *variable,
                                MPI_Datatype datatype) {
    return datatype
               ? enter_access(caller, &(Access){variable, pshmem_my_pe(), 1, datatype, MPI_OP_NULL})
               : enter_on_lock(caller, variable);
}

/* A test of a variable, or without a datatype of a lock. */
typedef struct {
    const volatile void *variable;
    MPI_Datatype datatype;
    ClewPoll poll; /* without a caller unless it is recorded */
} Test;

static Test begin_test(ClewCaller *caller, const volatile void *variable, MPI_Datatype datatype) {
    Test test = {variable, datatype};
    if (!clew_shmem_begin())
        return test;
    test.poll = clew_begin_poll(caller, &variable, sizeof variable);
    if (!test.poll.is_put_off)
        enter_wait(caller, variable, datatype);
    return test;
}

static void end_test(const Test *test, bool missed) {
    if (!test->poll.caller)
        return;
    clew_is_in_shmem = false;
    if (missed && clew_tracer.yields)
        sched_yield();
    if (missed && clew_count_miss(&test->poll))
        return;
    if (test->poll.is_put_off)
        enter_wait(test->poll.caller, test->variable, test->datatype);
    if (missed)
        clew_leave_with_miss(&test->poll);
    else
        clew_leave(MPI_SUCCESS);
}

// clang-format off
// The parameters are types and lists.
// NOLINTBEGIN(bugprone-macro-parentheses)

#define OPEN(...) __VA_ARGS__
#define ACCESS(Result, name, row, parameters, arguments, ...) \
    CLEW_SHMEM_WRAPPER(Result, name, row, parameters, arguments, enter_access(&caller, &(Access){__VA_ARGS__}))

/* With and without a context. Clew takes all contexts for one. */
#define BOTH(Result, name, row, parameters, arguments, ...)                                   \
    ACCESS(Result, shmem_##name, row, parameters, arguments, __VA_ARGS__)                     \
    ACCESS(Result, shmem_ctx_##name, row, (ClewShmemContext context, OPEN parameters),        \
           (context, OPEN arguments), __VA_ARGS__)

#define MOVES(name, row, Type, remote, local, n, datatype)                                    \
    BOTH(void, name, row, (Type *to, const Type *from, size_t count, int pe),                 \
         (to, from, count, pe), remote, pe, n, datatype, MPI_OP_NULL, local)
#define PUTS_AND_GETS(before, after, Type, n, datatype)                                       \
    MOVES(before##put##after,        put,     Type, to, from, n, datatype)                    \
    MOVES(before##put##after##_nbi,  put_nbi, Type, to, from, n, datatype)                    \
    MOVES(before##get##after,        get,     Type, from, to, n, datatype)                    \
    MOVES(before##get##after##_nbi,  get_nbi, Type, from, to, n, datatype)
#define STRIDES(name, row, Type, remote, local, element, n)                                   \
    BOTH(void, name, row,                                                                     \
         (Type *to, const Type *from, ptrdiff_t to_stride, ptrdiff_t from_stride, size_t count, int pe), \
         (to, from, to_stride, from_stride, count, pe), remote, pe, count,                    \
         clew_spaced_type(element, n, remote##_stride), MPI_OP_NULL, local,                   \
         clew_spaced_type(element, n, local##_stride))

#define TYPED(type, Type, datatype)                                                           \
    PUTS_AND_GETS(type##_, , Type, count, datatype)                                           \
    STRIDES(type##_iput, iput, Type, to, from, datatype, 1)                                   \
    STRIDES(type##_iget, iget, Type, from, to, datatype, 1)                                   \
    BOTH(void, type##_p, p, (Type *to, Type value, int pe), (to, value, pe),                  \
         to, pe, 1, datatype, MPI_OP_NULL, &value)                                            \
    BOTH(Type, type##_g, g, (const Type *from, int pe), (from, pe), from, pe, 1, datatype, MPI_OP_NULL)
#define SIZED(bits)                                                                           \
    PUTS_AND_GETS(, bits, void, count * (bits / 8), MPI_BYTE)                                 \
    STRIDES(iput##bits, iput, void, to, from, MPI_BYTE, bits / 8)                             \
    STRIDES(iget##bits, iget, void, from, to, MPI_BYTE, bits / 8)

CLEW_WAITING_TYPES(TYPED)
CLEW_REAL_TYPES(TYPED)
TYPED(char, char, MPI_CHAR)
TYPED(schar, signed char, MPI_SIGNED_CHAR)
TYPED(uchar, unsigned char, MPI_UNSIGNED_CHAR)
TYPED(int8, int8_t, MPI_INT8_T)
TYPED(uint8, uint8_t, MPI_UINT8_T)
TYPED(int16, int16_t, MPI_INT16_T)
TYPED(uint16, uint16_t, MPI_UINT16_T)
TYPED(longdouble, long double, MPI_LONG_DOUBLE)
SIZED(8) SIZED(16) SIZED(32) SIZED(64) SIZED(128)
PUTS_AND_GETS(, mem, void, count, MPI_BYTE)

/* `WRAP` is BOTH, or ACCESS for the names that OpenSHMEM had before 1.4. */
#define BARE(WRAP, Result, name, row, Type, datatype, op)                                     \
    WRAP(Result, name, row, (Type *target, int pe), (target, pe), target, pe, 1, datatype, op)
#define WITH_VALUE(WRAP, Result, name, row, Type, datatype, op)                               \
    WRAP(Result, name, row, (Type *target, Type value, int pe), (target, value, pe),          \
         target, pe, 1, datatype, op, &value)
#define COMPARING(WRAP, name, Type, datatype)                                                 \
    WRAP(Type, name, atomic_compare_swap, (Type *target, Type old, Type value, int pe),       \
         (target, old, value, pe), target, pe, 1, datatype, MPI_OP_NULL, &value)
#define UPDATES(type, Type, datatype, verb, op)                                               \
    WITH_VALUE(BOTH, void, type##_atomic_##verb, atomic_##verb, Type, datatype, op)           \
    WITH_VALUE(BOTH, Type, type##_atomic_fetch_##verb, atomic_fetch_##verb, Type, datatype, op)

#define EXCHANGES(type, Type, datatype)                                                       \
    BARE(BOTH, Type, type##_atomic_fetch, atomic_fetch, Type, datatype, MPI_NO_OP)            \
    WITH_VALUE(BOTH, void, type##_atomic_set, atomic_set, Type, datatype, MPI_REPLACE)        \
    WITH_VALUE(BOTH, Type, type##_atomic_swap, atomic_swap, Type, datatype, MPI_REPLACE)
#define COUNTS(type, Type, datatype)                                                          \
    BARE(BOTH, void, type##_atomic_inc, atomic_inc, Type, datatype, MPI_SUM)                  \
    BARE(BOTH, Type, type##_atomic_fetch_inc, atomic_fetch_inc, Type, datatype, MPI_SUM)      \
    UPDATES(type, Type, datatype, add, MPI_SUM)                                               \
    COMPARING(BOTH, type##_atomic_compare_swap, Type, datatype)
#define MASKS(type, Type, datatype)                                                           \
    UPDATES(type, Type, datatype, and, MPI_BAND)                                              \
    UPDATES(type, Type, datatype, or, MPI_BOR)                                                \
    UPDATES(type, Type, datatype, xor, MPI_BXOR)
#define OLD_EXCHANGES(type, Type, datatype)                                                   \
    BARE(ACCESS, Type, shmem_##type##_fetch, atomic_fetch, Type, datatype, MPI_NO_OP)         \
    WITH_VALUE(ACCESS, void, shmem_##type##_set, atomic_set, Type, datatype, MPI_REPLACE)     \
    WITH_VALUE(ACCESS, Type, shmem_##type##_swap, atomic_swap, Type, datatype, MPI_REPLACE)
#define OLD_COUNTS(type, Type, datatype)                                                      \
    BARE(ACCESS, void, shmem_##type##_inc, atomic_inc, Type, datatype, MPI_SUM)               \
    BARE(ACCESS, Type, shmem_##type##_finc, atomic_fetch_inc, Type, datatype, MPI_SUM)        \
    WITH_VALUE(ACCESS, void, shmem_##type##_add, atomic_add, Type, datatype, MPI_SUM)         \
    WITH_VALUE(ACCESS, Type, shmem_##type##_fadd, atomic_fetch_add, Type, datatype, MPI_SUM)  \
    COMPARING(ACCESS, shmem_##type##_cswap, Type, datatype)

CLEW_ATOMIC_TYPES(EXCHANGES)
CLEW_REAL_TYPES(EXCHANGES)
CLEW_ATOMIC_TYPES(COUNTS)
CLEW_BITWISE_TYPES(MASKS)
CLEW_SIGNED_TYPES(OLD_EXCHANGES)
CLEW_REAL_TYPES(OLD_EXCHANGES)
CLEW_SIGNED_TYPES(OLD_COUNTS)

#define WAITS(type, Type, datatype)                                                           \
    CLEW_SHMEM_WRAPPER(void, shmem_##type##_wait_until, wait_until,                           \
                       (volatile Type *variable, int comparison, Type value),                 \
                       (variable, comparison, value), enter_wait(&caller, variable, datatype)) \
    CLEW_SHMEM_DEFINE(int, shmem_##type##_test, (volatile Type *variable, int comparison, Type value)) { \
        CLEW_SHMEM_CALLER(test);                                                              \
        Test test = begin_test(&caller, variable, datatype);                                  \
        int holds = pshmem_##type##_test(variable, comparison, value);                        \
        end_test(&test, !holds);                                                              \
        return holds;                                                                         \
    }
#define OLD_WAIT(name, Type, datatype)                                                        \
    CLEW_SHMEM_WRAPPER(void, name, wait_until, (volatile Type *variable, Type value),         \
                       (variable, value), enter_wait(&caller, variable, datatype))
#define OLD_WAITS(type, Type, datatype) OLD_WAIT(shmem_##type##_wait, Type, datatype)

CLEW_WAITING_TYPES(WAITS)
CLEW_SIGNED_TYPES(OLD_WAITS)
OLD_WAITS(short, short, MPI_SHORT)
OLD_WAIT(shmem_wait, long, MPI_LONG)

CLEW_SHMEM_WRAPPER(void, shmem_quiet,       quiet, (void), (), enter_flush(&caller))
CLEW_SHMEM_WRAPPER(void, shmem_fence,       fence, (void), (), enter_flush(&caller))
CLEW_SHMEM_WRAPPER(void, shmem_ctx_quiet,   quiet, (ClewShmemContext context), (context), enter_flush(&caller))
CLEW_SHMEM_WRAPPER(void, shmem_ctx_fence,   fence, (ClewShmemContext context), (context), enter_flush(&caller))
CLEW_SHMEM_WRAPPER(void, shmem_ctx_destroy, quiet, (ClewShmemContext context), (context), enter_flush(&caller))
CLEW_SHMEM_WRAPPER(void, shmem_set_lock,   set_lock,   (volatile long *lock), (lock), enter_on_lock(&caller, lock))
CLEW_SHMEM_WRAPPER(void, shmem_clear_lock, clear_lock, (volatile long *lock), (lock), enter_on_lock(&caller, lock))

// NOLINTEND(bugprone-macro-parentheses)
    // clang-format on

    CLEW_SHMEM_DEFINE(int, shmem_test_lock, (volatile long *lock)) {
    CLEW_SHMEM_CALLER(test_lock);
    Test test = begin_test(&caller, lock, NULL);
    int was_held = pshmem_test_lock(lock);
    end_test(&test, was_held);
    return was_held;
}
