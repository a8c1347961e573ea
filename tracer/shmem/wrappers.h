/* What the wrappers of OpenSHMEM share. They declare its functions themselves, so the tracer needs
 * neither its header nor its library. A program without it never reaches them. */
#pragma once

#include "buffers/calls.h"

#include <stddef.h>

typedef void *ClewShmemContext;

/* The library calls its own functions by their public names, as in a lock. */
extern __thread bool clew_is_in_shmem __attribute__((tls_model("initial-exec")));

/* One call, from its entry until the wrapper returns. */
typedef struct {
    ClewCaller *caller;     /* NULL unless it is recorded */
    ClewTransfer *transfer; /* that is over when it returns, or NULL */
} ClewShmemCall;

static inline bool clew_shmem_begin(void) {
    if (clew_is_in_shmem || !clew_tracer.has_world)
        return false;
    return clew_is_in_shmem = true;
}

void clew_shmem_leave(const ClewShmemCall *call);

#define CLEW_SHMEM_DEFINE(Result, name, parameters)                                                \
    extern Result p##name parameters __attribute__((weak));                                        \
    __attribute__((visibility("default"))) Result name parameters;                                 \
    Result name parameters

#define CLEW_SHMEM_CALLER(row)                                                                     \
    static const ClewCallType call_type = {"shmem_" #row, &clew_functions[CLEW_SHMEM_##row]};      \
    CLEW_SAVE_FRAME_POINTER();                                                                     \
    ClewCaller caller = {&call_type, __builtin_return_address(0), __builtin_dwarf_cfa()}

/* `entry` enters the call, and gives its transfer. */
#define CLEW_SHMEM_ENTER(entry)                                                                    \
    ClewShmemCall call __attribute__((cleanup(clew_shmem_leave))) =                                \
        clew_shmem_begin() ? (ClewShmemCall){&caller, entry} : (ClewShmemCall) {                   \
        0                                                                                          \
    }

#define CLEW_SHMEM_WRAPPER(Result, name, row, parameters, arguments, entry)                        \
    CLEW_SHMEM_DEFINE(Result, name, parameters) {                                                  \
        CLEW_SHMEM_CALLER(row);                                                                    \
        CLEW_SHMEM_ENTER(entry);                                                                   \
        return p##name arguments;                                                                  \
    }

/* Atomics go together if C has one type for them, by whatever names. */
#define CLEW_INT64 (sizeof(long) == 8 ? MPI_LONG : MPI_LONG_LONG)
#define CLEW_UINT64 (sizeof(long) == 8 ? MPI_UNSIGNED_LONG : MPI_UNSIGNED_LONG_LONG)

/* The types of its functions, each with its name, its type in C and its datatype. */
#define CLEW_SIGNED_TYPES(X)                                                                       \
    X(int, int, MPI_INT) X(long, long, MPI_LONG) X(longlong, long long, MPI_LONG_LONG)
#define CLEW_ATOMIC_TYPES(X)                                                                       \
    CLEW_SIGNED_TYPES(X)                                                                           \
    X(uint, unsigned, MPI_UNSIGNED)                                                                \
    X(ulong, unsigned long, MPI_UNSIGNED_LONG)                                                     \
    X(ulonglong, unsigned long long, MPI_UNSIGNED_LONG_LONG)
#define CLEW_BITWISE_TYPES(X)                                                                      \
    CLEW_ATOMIC_TYPES(X)                                                                           \
    X(int32, int32_t, MPI_INT)                                                                     \
    X(int64, int64_t, CLEW_INT64)                                                                  \
    X(uint32, uint32_t, MPI_UNSIGNED) X(uint64, uint64_t, CLEW_UINT64)
#define CLEW_WAITING_TYPES(X)                                                                      \
    CLEW_BITWISE_TYPES(X)                                                                          \
    X(short, short, MPI_SHORT)                                                                     \
    X(ushort, unsigned short, MPI_UNSIGNED_SHORT)                                                  \
    X(size, size_t, MPI_UNSIGNED_LONG) X(ptrdiff, ptrdiff_t, MPI_LONG)
#define CLEW_REAL_TYPES(X) X(float, float, MPI_FLOAT) X(double, double, MPI_DOUBLE)
