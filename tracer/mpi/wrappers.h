/* Turns each row of the table of calls into wrappers. Each family's macro first takes a width. */
#pragma once

#include "mpi/collectives.h"
#include "mpi/objects.h"
#include "mpi/parameters.h"
#include "mpi/yield.h"

#if MPI_VERSION >= 4
#define SINCE_MPI_4(...) __VA_ARGS__
#else
#define SINCE_MPI_4(...)
#endif

/* A row for the plain form alone, or for that and the large-count form. */
#define PLAIN(row, ...) row(SMALL, __VA_ARGS__)
#define BOTH(row, ...) row(SMALL, __VA_ARGS__) SINCE_MPI_4(row(LARGE, __VA_ARGS__))

#define SYMBOL_SMALL(prefix, call) prefix##call
#define SYMBOL_LARGE(prefix, call) prefix##call##_c
#define SUFFIX_SMALL ""
#define SUFFIX_LARGE "_c"
#define REAL(width, call) SYMBOL_##width(PMPI_, call)

/* `entry` records the arguments; `result` makes the call and records how it left. */
#define WRAPPER(width, call, entry, result, ...)                                                   \
    CLEW_WRAPPER SYMBOL_##width(MPI_, call)(PARAMETERS(width, __VA_ARGS__)) {                      \
        CLEW_CALLER(call, SUFFIX_##width);                                                         \
        entry;                                                                                     \
        return result;                                                                             \
    }

#define RETURNING(width, call, entry, ...)                                                         \
    WRAPPER(width, call, entry, clew_leave(REAL(width, call)(__VA_ARGS__)), __VA_ARGS__)

#define HANDING_OUT(width, call, entry, leave, ...)                                                \
    WRAPPER(width, call, entry, leave(REAL(width, call)(__VA_ARGS__, request), request),           \
            __VA_ARGS__, request)
#define STARTING(width, call, entry, ...)                                                          \
    HANDING_OUT(width, call, entry, clew_leave_with_request, __VA_ARGS__)
#define POSTING(width, call, entry, ...)                                                           \
    HANDING_OUT(width, call, entry, clew_leave_with_receive_request, __VA_ARGS__)

#define YIELDING(width, immediate, ...)                                                            \
    ({                                                                                             \
        MPI_Request started;                                                                       \
        clew_yielding_wait(REAL(width, immediate)(__VA_ARGS__, &started), &started,                \
                           MPI_STATUS_IGNORE);                                                     \
    })

#define BLOCKING_AND_IMMEDIATE(width, call, immediate, entry, ...)                                 \
    WRAPPER(width, call, entry,                                                                    \
            clew_leave(clew_tracer.yields ? YIELDING(width, immediate, __VA_ARGS__)                \
                                          : REAL(width, call)(__VA_ARGS__)),                       \
            __VA_ARGS__)                                                                           \
    STARTING(width, immediate, entry, __VA_ARGS__)

/* The tracer needs the status even where the program ignores it. */
#define RECEIVING(width, call, entry, yielding, ...)                                               \
    WRAPPER(width, call, MPI_Status own_status;                                                    \
            status = status == MPI_STATUS_IGNORE ? &own_status : status;                           \
            entry,                                                                                 \
            clew_leave_with_status(                                                                \
                clew_tracer.yields ? (yielding) : REAL(width, call)(__VA_ARGS__, status), status), \
            __VA_ARGS__, status)

/* Point to point */

#define MESSAGE(peer, tag, count, datatype) (&(ClewMessage){comm, peer, tag, count, datatype})
#define ENTER_MESSAGE(...) clew_enter_with_message(&caller, MESSAGE(__VA_ARGS__))

#define SEND(width, call, immediate, ...)                                                          \
    BLOCKING_AND_IMMEDIATE(width, call, immediate, ENTER_MESSAGE(dest, tag, count, datatype),      \
                           __VA_ARGS__)                                                            \
    STARTING(width, call##_init, ENTER_MESSAGE(dest, tag, count, datatype), __VA_ARGS__)

#define RECEIVE(width, call, immediate, ...)                                                       \
    RECEIVING(width, call, ENTER_MESSAGE(source, tag, count, datatype),                            \
              (clew_yield_until_arrival(MESSAGE(source, tag, count, datatype)),                    \
               REAL(width, call)(__VA_ARGS__, status)),                                            \
              __VA_ARGS__)                                                                         \
    POSTING(width, immediate, ENTER_MESSAGE(source, tag, count, datatype), __VA_ARGS__)            \
    POSTING(width, call##_init, ENTER_MESSAGE(source, tag, count, datatype), __VA_ARGS__)

#define ENTER_MATCHED clew_enter_with_matched(&caller, message, count, datatype)
#define MATCHED_RECEIVE(width, call, immediate, ...)                                               \
    RECEIVING(width, call, ENTER_MATCHED, REAL(width, call)(__VA_ARGS__, status), __VA_ARGS__)     \
    STARTING(width, immediate, ENTER_MATCHED, __VA_ARGS__)

#define EXCHANGE(width, call, immediate, sent, wanted, yielding, ...)                              \
    RECEIVING(width, call, clew_enter_with_exchange(&caller, sent, wanted), yielding(width),       \
              __VA_ARGS__)                                                                         \
    SINCE_MPI_4(                                                                                   \
        STARTING(width, immediate, clew_enter_with_exchange(&caller, sent, wanted), __VA_ARGS__))

#define YIELDING_SENDRECV(width)                                                                   \
    ({                                                                                             \
        MPI_Request send;                                                                          \
        int error = REAL(width, Isend)(sendbuf, sendcount, sendtype, dest, tag, comm, &send);      \
        if (error == MPI_SUCCESS) {                                                                \
            clew_yield_until_arrival(MESSAGE(source, recvtag, recvcount, recvtype));               \
            int failure =                                                                          \
                REAL(width, Recv)(recvbuf, recvcount, recvtype, source, recvtag, comm, status);    \
            error = clew_yielding_wait(error, &send, MPI_STATUS_IGNORE);                           \
            error = failure != MPI_SUCCESS ? failure : error;                                      \
        }                                                                                          \
        error;                                                                                     \
    })

/* It would need a copy of the buffer to yield. */
#define UNYIELDING_REPLACE(width)                                                                  \
    REAL(width, Sendrecv_replace)(buffer, count, datatype, dest, tag, source, recvtag, comm, status)

#define PARTITIONS(peer) MESSAGE(peer, tag, (n) * (partcount), datatype)
#define PARTITIONED_SEND(width, call, ...)                                                         \
    STARTING(width, call, clew_enter_with_message(&caller, PARTITIONS(dest)), __VA_ARGS__)
#define PARTITIONED_RECEIVE(width, call, ...)                                                      \
    POSTING(width, call, clew_enter_with_message(&caller, PARTITIONS(source)), __VA_ARGS__)

/* Collectives. An amount is what one rank sends or receives: per peer where all parts are equal,
 * and else in all. */

#define NOTHING ((ClewAmount){CLEW_SPAN_NOTHING})
#define EACH(count, datatype) ((ClewAmount){CLEW_SPAN_SCALAR, count, datatype})
#define OVER(span, counts, datatype)                                                               \
    ((ClewAmount){CLEW_SPAN_##span, 0, datatype, counts, sizeof *(counts)})
#define MIXED(span, counts, datatypes)                                                             \
    ((ClewAmount){CLEW_SPAN_##span, 0, MPI_BYTE, counts, sizeof *(counts), datatypes})
#define UNLESS_IN_PLACE(buffer, amount, in_place) ((buffer) == MPI_IN_PLACE ? (in_place) : (amount))

#define ENTER_COLLECTIVE(handle, ...)                                                              \
    clew_enter_collective(&caller, (&(ClewCollective){CLEW_KEY(handle), __VA_ARGS__}))

#define COLLECTIVE(width, call, immediate, root, reduction, sent, received, ...)                   \
    BLOCKING_AND_IMMEDIATE(width, call, immediate,                                                 \
                           ENTER_COLLECTIVE(comm, root, reduction, sent, received), __VA_ARGS__)   \
    SINCE_MPI_4(STARTING(width, call##_init,                                                       \
                         ENTER_COLLECTIVE(comm, root, reduction, sent, received), __VA_ARGS__,     \
                         info))

/* Making and freeing objects */

static inline int clew_text_tag(const char *text) {
    unsigned hash = 0;
    for (; text && *text; text++)
        hash = hash * 31 + (unsigned char)*text;
    return (int)(hash >> 1);
}

#define LINEAGE(parent, tag) ((ClewLineage){parent, tag})

#define MAKING(width, call, from, bridge, made, model, lineage, handed_out, ...)                   \
    WRAPPER(width, call, clew_enter_creation(&caller, from, bridge);                               \
            int error = REAL(width, call)(__VA_ARGS__),                                            \
            clew_leave_creation(&caller, error,                                                    \
                                error == MPI_SUCCESS                                               \
                                    ? ((ClewMade){CLEW_KEY(*(made)), model, lineage})              \
                                    : CLEW_NOTHING_MADE,                                           \
                                handed_out),                                                       \
            __VA_ARGS__)

#define MAKES_COMM(width, call, from, bridge, lineage, ...)                                        \
    MAKING(width, call, from, bridge, newcomm, *newcomm, lineage, NULL, __VA_ARGS__)
#define STARTS_COMM(width, call, ...)                                                              \
    MAKING(width, call, comm, NULL, newcomm, comm, LINEAGE(comm, 0), request, __VA_ARGS__, request)
#define MAKES_OBJECT(width, call, made, ...)                                                       \
    MAKING(width, call, comm, NULL, made, comm, LINEAGE(comm, 0), NULL, __VA_ARGS__)

/* The value of this is the error code. `entry` gives the object's number. */
#define FREEING(width, call, entry, pointer)                                                       \
    ({                                                                                             \
        uint32_t number = entry;                                                                   \
        clew_forget_object(&caller, REAL(width, call)(pointer), CLEW_KEY(handle), number);         \
    })

#define FREES_COMM(width, call)                                                                    \
    WRAPPER(width, call, MPI_Comm handle = commptr ? *commptr : MPI_COMM_NULL,                     \
            clew_leave_creation(                                                                   \
                &caller,                                                                           \
                FREEING(width, call, clew_enter_creation(&caller, handle, NULL), commptr),         \
                CLEW_NOTHING_MADE, NULL),                                                          \
            commptr)
#define FREES_OBJECT(width, call, pointer)                                                         \
    WRAPPER(width, call, uintptr_t handle = (pointer) ? CLEW_KEY(*(pointer)) : 0,                  \
            clew_leave(FREEING(width, call, ENTER_ON(handle, CLEW_STREAM_NO_ROOT), pointer)),      \
            pointer)

/* Other calls on windows and files, and those of which only the time is kept */

#define ENTER_ON(handle, target) clew_enter_on_object(&caller, CLEW_KEY(handle), target)
#define ENTER_ACCESS(handle, ...)                                                                  \
    clew_enter_access(&caller, (&(ClewAccess){CLEW_KEY(handle), __VA_ARGS__}))

#define ON_WINDOW(width, call, ...)                                                                \
    RETURNING(width, call, ENTER_ON(win, CLEW_STREAM_NO_ROOT), __VA_ARGS__)
#define ON_TARGET(width, call, ...)                                                                \
    RETURNING(width, call, ENTER_ON(win, clew_stored_rank(rank)), __VA_ARGS__)
#define ON_FILE(width, call, ...)                                                                  \
    RETURNING(width, call, ENTER_ON(file, CLEW_STREAM_NO_ROOT), __VA_ARGS__)
#define ACCESS(width, call, immediate, entry, ...)                                                 \
    RETURNING(width, call, entry, __VA_ARGS__) STARTING(width, immediate, entry, __VA_ARGS__)
#define TIMED(width, call, ...) RETURNING(width, call, clew_enter(&caller), __VA_ARGS__)
