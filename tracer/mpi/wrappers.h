/* Turns each row of the table of calls into wrappers. Each family's macro first takes a width. */
#pragma once

#include "mpi/collectives.h"
#include "mpi/comms.h"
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
#define WRAPPER(width, call, role, form, label, entry, result, ...)                                \
    CLEW_WRAPPER SYMBOL_##width(MPI_, call)(PARAMETERS(width, __VA_ARGS__)) {                      \
        CLEW_CALLER("MPI_" #call SUFFIX_##width, role, form, label);                               \
        entry;                                                                                     \
        return result;                                                                             \
    }

#define RETURNING(width, call, role, label, entry, ...)                                            \
    WRAPPER(width, call, role, BLOCKING, label, entry, clew_leave(REAL(width, call)(__VA_ARGS__)), \
            __VA_ARGS__)

static inline bool posts_receive(const ClewCallType *type) {
    return type->role == CLEW_CALL_RECEIVE;
}

#define STARTING(width, call, role, form, label, entry, ...)                                       \
    WRAPPER(width, call, role, form, label, entry,                                                 \
            (posts_receive(&call_type)                                                             \
                 ? clew_leave_with_receive_request                                                 \
                 : clew_leave_with_request)(REAL(width, call)(__VA_ARGS__, request), request),     \
            __VA_ARGS__, request)

#define YIELDING(width, immediate, ...)                                                            \
    ({                                                                                             \
        MPI_Request started;                                                                       \
        clew_yielding_wait(REAL(width, immediate)(__VA_ARGS__, &started), &started,                \
                           MPI_STATUS_IGNORE);                                                     \
    })

#define BLOCKING_AND_IMMEDIATE(width, call, immediate, role, label, entry, ...)                    \
    WRAPPER(width, call, role, BLOCKING, label, entry,                                             \
            clew_leave(clew_tracer.yields ? YIELDING(width, immediate, __VA_ARGS__)                \
                                          : REAL(width, call)(__VA_ARGS__)),                       \
            __VA_ARGS__)                                                                           \
    STARTING(width, immediate, role, IMMEDIATE, label, entry, __VA_ARGS__)

/* The tracer needs the status even where the program ignores it. */
#define RECEIVING(width, call, role, entry, yielding, ...)                                         \
    WRAPPER(width, call, role, BLOCKING, "", MPI_Status own_status;                                \
            status = status == MPI_STATUS_IGNORE ? &own_status : status;                           \
            entry,                                                                                 \
            clew_leave_with_status(                                                                \
                clew_tracer.yields ? (yielding) : REAL(width, call)(__VA_ARGS__, status), status), \
            __VA_ARGS__, status)

/* Point to point */

#define MESSAGE(peer, tag, count, datatype) (&(ClewMessage){comm, peer, tag, count, datatype})
#define ENTER_MESSAGE(...) clew_enter_with_message(&caller, MESSAGE(__VA_ARGS__))

#define SEND(width, call, immediate, ...)                                                          \
    BLOCKING_AND_IMMEDIATE(width, call, immediate, SEND, "",                                       \
                           ENTER_MESSAGE(dest, tag, count, datatype), __VA_ARGS__)                 \
    STARTING(width, call##_init, SEND, PERSISTENT, "", ENTER_MESSAGE(dest, tag, count, datatype),  \
             __VA_ARGS__)

#define RECEIVE(width, call, immediate, ...)                                                       \
    RECEIVING(width, call, RECEIVE, ENTER_MESSAGE(source, tag, count, datatype),                   \
              (clew_yield_until_arrival(MESSAGE(source, tag, count, datatype)),                    \
               REAL(width, call)(__VA_ARGS__, status)),                                            \
              __VA_ARGS__)                                                                         \
    STARTING(width, immediate, RECEIVE, IMMEDIATE, "",                                             \
             ENTER_MESSAGE(source, tag, count, datatype), __VA_ARGS__)                             \
    STARTING(width, call##_init, RECEIVE, PERSISTENT, "",                                          \
             ENTER_MESSAGE(source, tag, count, datatype), __VA_ARGS__)

#define ENTER_MATCHED clew_enter_with_matched(&caller, message, count, datatype)
#define MATCHED_RECEIVE(width, call, immediate, ...)                                               \
    RECEIVING(width, call, MATCHED_RECEIVE, ENTER_MATCHED, REAL(width, call)(__VA_ARGS__, status), \
              __VA_ARGS__)                                                                         \
    STARTING(width, immediate, MATCHED_RECEIVE, IMMEDIATE, "", ENTER_MATCHED, __VA_ARGS__)

#define EXCHANGE(width, call, immediate, sent, wanted, yielding, ...)                              \
    RECEIVING(width, call, EXCHANGE, clew_enter_with_exchange(&caller, sent, wanted),              \
              yielding(width), __VA_ARGS__)                                                        \
    SINCE_MPI_4(STARTING(width, immediate, EXCHANGE, IMMEDIATE, "",                                \
                         clew_enter_with_exchange(&caller, sent, wanted), __VA_ARGS__))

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

#define PARTITIONED(width, call, role, peer, ...)                                                  \
    STARTING(width, call, role, PARTITIONED, "",                                                   \
             ENTER_MESSAGE(peer, tag, (n) * (partcount), datatype), __VA_ARGS__)

/* Collectives. An amount is what one rank sends or receives: per peer where all parts are equal,
 * and else in all. */

#define NOTHING ((ClewAmount){CLEW_SPAN_NOTHING})
#define EACH(count, datatype) ((ClewAmount){CLEW_SPAN_SCALAR, count, datatype})
#define OVER(span, counts, datatype)                                                               \
    ((ClewAmount){CLEW_SPAN_##span, 0, datatype, counts, sizeof *(counts)})
#define MIXED(span, counts, datatypes)                                                             \
    ((ClewAmount){CLEW_SPAN_##span, 0, MPI_BYTE, counts, sizeof *(counts), datatypes})
#define UNLESS_IN_PLACE(buffer, amount, in_place) ((buffer) == MPI_IN_PLACE ? (in_place) : (amount))

#define ROLE_AMONG_ALL COLLECTIVE
#define ROLE_TO_ROOT COLLECTIVE
#define ROLE_FROM_ROOT MULTICAST
#define ROOT_AMONG_ALL 0
#define ROOT_TO_ROOT root
#define ROOT_FROM_ROOT root

#define ENTER_COLLECTIVE(direction, reduction, sent, received)                                     \
    clew_enter_collective(&caller, (&(ClewCollective){comm, CLEW_##direction, ROOT_##direction,    \
                                                      reduction, sent, received}))

#define COLLECTIVE(width, call, immediate, label, direction, reduction, sent, received, ...)       \
    BLOCKING_AND_IMMEDIATE(width, call, immediate, ROLE_##direction, label,                        \
                           ENTER_COLLECTIVE(direction, reduction, sent, received), __VA_ARGS__)    \
    SINCE_MPI_4(STARTING(width, call##_init, ROLE_##direction, PERSISTENT, label,                  \
                         ENTER_COLLECTIVE(direction, reduction, sent, received), __VA_ARGS__,      \
                         info))

/* Making communicators and windows */

static inline int clew_made_comm(int error, const MPI_Comm *made, const MPI_Comm *model,
                                 ClewLineage lineage) {
    if (error == MPI_SUCCESS && *made != MPI_COMM_NULL && clew_lock()) {
        clew_define_comm(*made, *model, lineage);
        clew_unlock();
    }
    return error;
}

static inline int clew_made_window(int error, const MPI_Win *made, MPI_Comm comm) {
    if (error == MPI_SUCCESS && clew_lock()) {
        clew_define_window(*made, comm);
        clew_unlock();
    }
    return error;
}

static inline int clew_text_tag(const char *text) {
    unsigned hash = 0;
    for (; text && *text; text++)
        hash = hash * 31 + (unsigned char)*text;
    return (int)(hash >> 1);
}

#define LINEAGE(parent, tag) ((ClewLineage){parent, tag})

#define MAKES_COMM(width, call, from, lineage, ...)                                                \
    WRAPPER(width, call, CREATION, BLOCKING, "", clew_enter_with_comm(&caller, from),              \
            clew_leave(clew_made_comm(REAL(width, call)(__VA_ARGS__), newcomm, newcomm, lineage)), \
            __VA_ARGS__)

#define STARTS_COMM(width, call, ...)                                                              \
    WRAPPER(width, call, CREATION, IMMEDIATE, "", clew_enter_with_comm(&caller, comm),             \
            clew_leave_with_request(clew_made_comm(REAL(width, call)(__VA_ARGS__, request),        \
                                                   newcomm, &comm, LINEAGE(comm, 0)),              \
                                    request),                                                      \
            __VA_ARGS__, request)

#define MAKES_WINDOW(width, call, ...)                                                             \
    WRAPPER(width, call, CREATION, BLOCKING, "", clew_enter_with_comm(&caller, comm),              \
            clew_leave(clew_made_window(REAL(width, call)(__VA_ARGS__), winptr, comm)),            \
            __VA_ARGS__)

/* Calls of which only the time is kept */

#define TIMED(width, call, ...) RETURNING(width, call, TIMED, "", clew_enter(&caller), __VA_ARGS__)
#define TIMED_START(width, call, ...)                                                              \
    STARTING(width, call, TIMED, IMMEDIATE, "", clew_enter(&caller), __VA_ARGS__)
#define UNMODELLED(width, call, what, ...)                                                         \
    RETURNING(width, call, UNMODELLED, what, clew_enter(&caller), __VA_ARGS__)
