/* The wrappers of OpenSHMEM's collectives, and of its allocations, which are barriers too. */
#include "shmem/objects.h"
#include "shmem/wrappers.h"

typedef struct {
    const void *address;
    ClewParts parts;
    MPI_Datatype datatype;
} Side;

typedef struct {
    size_t count;
    Side out;
    Side in;
    MPI_Op reduction;
    int root;
} Data;

static ClewAmount amount_of(const Data *data, Side side) {
    return (ClewAmount){side.parts ? CLEW_SPAN_SCALAR : CLEW_SPAN_NOTHING, (MPI_Count)data->count,
                        side.datatype};
}

static ClewTransfer *enter(ClewCaller *caller, MPI_Comm comm, const Data *data) {
    ClewCollective collective = {CLEW_KEY(comm), data->root,
                                 data->reduction ? data->reduction : MPI_OP_NULL,
                                 amount_of(data, data->out), amount_of(data, data->in)};
    bool is_in_place = data->reduction && data->out.address == data->in.address;
    clew_enter_collective(caller, &collective);
    if (!data->out.parts || !clew_buffer_settings.is_on)
        return NULL;
    return clew_open_collective(
        caller, &collective, comm,
        (ClewCollectiveBuffer[]){{is_in_place ? MPI_IN_PLACE : data->out.address, data->out.parts},
                                 {data->in.address, data->in.parts}});
}

static ClewTransfer *enter_barrier(ClewCaller *caller, const void *freed) {
    if (freed)
        clew_conceal_allocation(caller, freed);
    return enter(caller, clew_comm_of_all(), &(Data){0});
}

// clang-format off
// The parameters are types and lists.
// NOLINTBEGIN(bugprone-macro-parentheses)

#define SET_PARAMETERS int start, int log_stride, int size
#define SET start, log_stride, size
#define ON_SET(name, row, parameters, arguments, ...)                                         \
    CLEW_SHMEM_WRAPPER(void, name, row, parameters, arguments,                                \
                       enter(&caller, clew_comm_of_set((ClewActiveSet){SET}), &(Data){__VA_ARGS__}))
#define BYTES(address, parts) {address, CLEW_PARTS_##parts, MPI_BYTE}
#define MOVES(name, bits, out, in)                                                            \
    ON_SET(shmem_##name##bits, name, (void *to, const void *from, size_t count, SET_PARAMETERS, long *sync), \
           (to, from, count, SET, sync), count * (bits / 8), BYTES(from, out), BYTES(to, in))

/* How much a collect brings is not among its arguments. */
#define SIZED(bits)                                                                           \
    MOVES(fcollect, bits, ONE, EACH)                                                          \
    MOVES(collect, bits, ONE, NONE)                                                           \
    MOVES(alltoall, bits, EACH, EACH)                                                         \
    ON_SET(shmem_broadcast##bits, broadcast,                                                  \
           (void *to, const void *from, size_t count, int root, SET_PARAMETERS, long *sync),  \
           (to, from, count, root, SET, sync), count * (bits / 8), BYTES(from, ONE), BYTES(to, ONE), \
           .root = root)                                                                      \
    ON_SET(shmem_alltoalls##bits, alltoalls,                                                  \
           (void *to, const void *from, ptrdiff_t to_stride, ptrdiff_t from_stride, size_t count, \
            SET_PARAMETERS, long *sync),                                                      \
           (to, from, to_stride, from_stride, count, SET, sync), count,                       \
           {from, CLEW_PARTS_EACH, clew_spaced_type(MPI_BYTE, bits / 8, from_stride)},        \
           {to, CLEW_PARTS_EACH, clew_spaced_type(MPI_BYTE, bits / 8, to_stride)})
SIZED(32)
SIZED(64)

#define REDUCES(name, Type, datatype, op)                                                     \
    ON_SET(shmem_##name##_to_all, to_all,                                                     \
           (Type *to, const Type *from, int count, SET_PARAMETERS, Type *work, long *sync),   \
           (to, from, count, SET, work, sync), (size_t)count,                                 \
           {from, CLEW_PARTS_ONE, datatype}, {to, CLEW_PARTS_ONE, datatype}, op)
#define OF_NUMBERS(type, Type, datatype) \
    REDUCES(type##_sum, Type, datatype, MPI_SUM) REDUCES(type##_prod, Type, datatype, MPI_PROD)
#define OF_REALS(type, Type, datatype) \
    OF_NUMBERS(type, Type, datatype)   \
    REDUCES(type##_max, Type, datatype, MPI_MAX) REDUCES(type##_min, Type, datatype, MPI_MIN)
#define OF_INTEGERS(type, Type, datatype)                                                     \
    OF_REALS(type, Type, datatype) REDUCES(type##_and, Type, datatype, MPI_BAND)              \
    REDUCES(type##_or, Type, datatype, MPI_BOR) REDUCES(type##_xor, Type, datatype, MPI_BXOR)

CLEW_SIGNED_TYPES(OF_INTEGERS)
OF_INTEGERS(short, short, MPI_SHORT)
CLEW_REAL_TYPES(OF_REALS)
OF_REALS(longdouble, long double, MPI_LONG_DOUBLE)
OF_NUMBERS(complexf, void, MPI_C_FLOAT_COMPLEX)
OF_NUMBERS(complexd, void, MPI_C_DOUBLE_COMPLEX)

ON_SET(shmem_barrier, barrier, (SET_PARAMETERS, long *sync), (SET, sync), 0)
ON_SET(shmem_sync,    sync,    (SET_PARAMETERS, long *sync), (SET, sync), 0)
CLEW_SHMEM_WRAPPER(void, shmem_barrier_all, barrier_all, (void), (), enter_barrier(&caller, NULL))
CLEW_SHMEM_WRAPPER(void, shmem_sync_all,    sync_all,    (void), (), enter_barrier(&caller, NULL))
CLEW_SHMEM_WRAPPER(void, shmem_free, free, (void *old), (old), enter_barrier(&caller, old))
CLEW_SHMEM_WRAPPER(void, shfree,     free, (void *old), (old), enter_barrier(&caller, old))

#define ALLOCATES(name, row, parameters, arguments, old, bytes)                               \
    CLEW_SHMEM_DEFINE(void *, name, parameters) {                                             \
        CLEW_SHMEM_CALLER(row);                                                               \
        ClewShmemCall call = {clew_shmem_begin() ? &caller : NULL};                           \
        if (call.caller)                                                                      \
            enter_barrier(&caller, old);                                                      \
        void *memory = p##name arguments;                                                     \
        clew_shmem_leave(&call);                                                              \
        if (call.caller)                                                                      \
            clew_expose_allocation(&caller, memory, bytes);                                   \
        return memory;                                                                        \
    }

ALLOCATES(shmem_malloc,  malloc,  (size_t size), (size), NULL, size)
ALLOCATES(shmalloc,      malloc,  (size_t size), (size), NULL, size)
ALLOCATES(shmemx_malloc_with_hint, malloc, (size_t size, long hint), (size, hint), NULL, size)
ALLOCATES(shmem_calloc,  calloc,  (size_t count, size_t size), (count, size), NULL, count * size)
ALLOCATES(shmem_align,   align,   (size_t alignment, size_t size), (alignment, size), NULL, size)
ALLOCATES(shmemalign,    align,   (size_t alignment, size_t size), (alignment, size), NULL, size)
ALLOCATES(shmem_realloc, realloc, (void *old, size_t size), (old, size), old, size)
ALLOCATES(shrealloc,     realloc, (void *old, size_t size), (old, size), old, size)

// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
