/* Turns each row of the table of calls into wrappers. Each family's macro first takes a width. */
#pragma once

#include "buffers/calls.h"
#include "mpi/objects.h"
#include "mpi/parameters.h"
#include "mpi/yield.h"
#include "rules/glance.h"

/* `entry` records the arguments; `result` makes the call and records how it left. */
#define WRAPPER(width, call, entry, result, ...)                                                   \
    CLEW_WRAPPER SYMBOL_##width(MPI_, call)(PARAMETERS(width, __VA_ARGS__)) {                      \
        CLEW_CALLER(call, SUFFIX_##width);                                                         \
        CLEW_CHECK_AS(width, call, __VA_ARGS__);                                                   \
        entry;                                                                                     \
        return CLEW_CHECKED(result);                                                               \
    }

#define RETURNING(width, call, entry, ...)                                                         \
    WRAPPER(width, call, entry, clew_leave(REAL(width, call)(__VA_ARGS__)), __VA_ARGS__)

/* What `leave` gives, after `then` has followed a success. */
#define AND_THEN(leave, then)                                                                      \
    ({                                                                                             \
        int result = leave;                                                                        \
        if (result == MPI_SUCCESS)                                                                 \
            (then);                                                                                \
        result;                                                                                    \
    })

/* In the wrappers that move data, `entry` ends with the first of these. */
#define OPENING(open)                                                                              \
    ClewTransfer *transfer = clew_buffer_settings.is_on && !CLEW_HAS_BAD_DATA ? (open) : NULL
#define CLOSING(leave, close)                                                                      \
    ({                                                                                             \
        int outcome = leave;                                                                       \
        if (transfer)                                                                              \
            (close);                                                                               \
        outcome;                                                                                   \
    })

#define HANDING_OUT(width, call, entry, leave, ...)                                                \
    WRAPPER(width, call, entry,                                                                    \
            CLOSING(leave(REAL(width, call)(__VA_ARGS__, request), request),                       \
                    clew_keep_transfer(transfer, &caller, outcome, request)),                      \
            __VA_ARGS__, request)
#define MOVING(width, call, entry, ...)                                                            \
    HANDING_OUT(width, call, entry, clew_leave_with_request, __VA_ARGS__)
#define POSTING(width, call, entry, ...)                                                           \
    HANDING_OUT(width, call, entry, clew_leave_with_receive_request, __VA_ARGS__)

#define STARTING(width, call, entry, ...)                                                          \
    WRAPPER(width, call, entry,                                                                    \
            clew_leave_with_request(REAL(width, call)(__VA_ARGS__, request), request),             \
            __VA_ARGS__, request)

#define YIELDING(width, immediate, ...)                                                            \
    ({                                                                                             \
        MPI_Request started;                                                                       \
        clew_yielding_wait(REAL(width, immediate)(__VA_ARGS__, &started), &started,                \
                           MPI_STATUS_IGNORE);                                                     \
    })

#define BLOCKING_AND_IMMEDIATE(width, call, immediate, may_yield, entry, ...)                      \
    WRAPPER(width, call, entry,                                                                    \
            CLOSING(clew_leave(clew_tracer.yields && (may_yield)                                   \
                                   ? YIELDING(width, immediate, __VA_ARGS__)                       \
                                   : REAL(width, call)(__VA_ARGS__)),                              \
                    clew_close_transfer(transfer, outcome, NULL)),                                 \
            __VA_ARGS__)                                                                           \
    MOVING(width, immediate, entry, __VA_ARGS__)

/* The tracer needs the status even where the program ignores it. */
#define RECEIVING(width, call, entry, yielding, ...)                                               \
    WRAPPER(width, call, MPI_Status own_status;                                                    \
            status = status == MPI_STATUS_IGNORE ? &own_status : status;                           \
            entry,                                                                                 \
            CLOSING(clew_leave_with_status(                                                        \
                        clew_tracer.yields ? (yielding) : REAL(width, call)(__VA_ARGS__, status),  \
                        status),                                                                   \
                    clew_close_transfer(transfer, outcome, status)),                               \
            __VA_ARGS__, status)

/* Point to point */

#define MESSAGE(peer, tag, count, datatype) (&(ClewMessage){comm, peer, tag, count, datatype})
#define BUFFER(address, message)                                                                   \
    (&(ClewMessageBuffer){address, (message)->count, (message)->datatype,                          \
                          (message)->peer != MPI_PROC_NULL})
#define ENTER_SENDING(message, n_partitions)                                                       \
    clew_enter_with_message(&caller, message);                                                     \
    OPENING((n_partitions)                                                                         \
                ? clew_open_message(&caller, BUFFER(sendbuf, message), NULL, n_partitions)         \
                : clew_open_send(&caller, BUFFER(sendbuf, message)))
#define ENTER_RECEIVING(message, n_partitions)                                                     \
    clew_enter_with_message(&caller, message);                                                     \
    OPENING((n_partitions)                                                                         \
                ? clew_open_message(&caller, NULL, BUFFER(recvbuf, message), n_partitions)         \
                : clew_open_receive(&caller, BUFFER(recvbuf, message)))
#define ENTER_SEND ENTER_SENDING(MESSAGE(dest, tag, count, datatype), 0)
#define ENTER_RECEIVE ENTER_RECEIVING(MESSAGE(source, tag, count, datatype), 0)

#define SEND(width, call, immediate, ...)                                                          \
    BLOCKING_AND_IMMEDIATE(width, call, immediate, true, ENTER_SEND, __VA_ARGS__)                  \
    MOVING(width, call##_init, ENTER_SEND, __VA_ARGS__)

#define RECEIVE(width, call, immediate, ...)                                                       \
    RECEIVING(width, call, ENTER_RECEIVE,                                                          \
              (clew_yield_until_arrival(MESSAGE(source, tag, count, datatype)),                    \
               REAL(width, call)(__VA_ARGS__, status)),                                            \
              __VA_ARGS__)                                                                         \
    POSTING(width, immediate, ENTER_RECEIVE, __VA_ARGS__)                                          \
    POSTING(width, call##_init, ENTER_RECEIVE, __VA_ARGS__)

#define ENTER_MATCHED                                                                              \
    clew_enter_with_matched(&caller, message, count, datatype);                                    \
    OPENING(clew_open_message(&caller, NULL,                                                       \
                              (&(ClewMessageBuffer){recvbuf, count, datatype,                      \
                                                    message && *message != MPI_MESSAGE_NO_PROC}),  \
                              0))
#define MATCHED_RECEIVE(width, call, immediate, ...)                                               \
    RECEIVING(width, call, ENTER_MATCHED, REAL(width, call)(__VA_ARGS__, status), __VA_ARGS__)     \
    MOVING(width, immediate, ENTER_MATCHED, __VA_ARGS__)

#define ENTER_EXCHANGE(from, sent, into, wanted)                                                   \
    clew_enter_with_exchange(&caller, sent, wanted);                                               \
    OPENING(clew_open_message(&caller, BUFFER(from, sent), BUFFER(into, wanted), 0))
#define EXCHANGE(width, call, immediate, from, sent, into, wanted, yielding, ...)                  \
    RECEIVING(width, call, ENTER_EXCHANGE(from, sent, into, wanted), yielding(width), __VA_ARGS__) \
    SINCE_MPI_4(MOVING(width, immediate, ENTER_EXCHANGE(from, sent, into, wanted), __VA_ARGS__))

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
    MOVING(width, call, ENTER_SENDING(PARTITIONS(dest), n), __VA_ARGS__)
#define PARTITIONED_RECEIVE(width, call, ...)                                                      \
    POSTING(width, call, ENTER_RECEIVING(PARTITIONS(source), n), __VA_ARGS__)
#define READYING(width, call, first, count, list, ...)                                             \
    RETURNING(width, call, clew_enter(&caller);                                                    \
              clew_ready_partitions(partitioned, first, count, list), __VA_ARGS__)

/* Collectives. An amount is what one rank sends or receives: per peer where all parts are equal,
 * and else in all. */

#define NOTHING ((ClewAmount){CLEW_SPAN_NOTHING})
/* With a field left out, the compiler would first clear the whole collective, and slowly. */
#define EACH(count, datatype) ((ClewAmount){CLEW_SPAN_SCALAR, count, datatype, NULL, 0, NULL})
#define OVER(span, counts, datatype)                                                               \
    ((ClewAmount){CLEW_SPAN_##span, 0, datatype, counts, sizeof *(counts)})
#define MIXED(span, counts, datatypes)                                                             \
    ((ClewAmount){CLEW_SPAN_##span, 0, MPI_BYTE, counts, sizeof *(counts), datatypes})
#define UNLESS_IN_PLACE(buffer, amount, in_place) ((buffer) == MPI_IN_PLACE ? (in_place) : (amount))

#define ENTER_COLLECTIVE(handle, ...)                                                              \
    clew_enter_collective(&caller, (&(ClewCollective){CLEW_KEY(handle), __VA_ARGS__}))

#define WHOLE(address, parts) ((ClewCollectiveBuffer){address, CLEW_PARTS_##parts})
#define SCATTERED(address, offsets)                                                                \
    ((ClewCollectiveBuffer){address, CLEW_PARTS_EACH, offsets, sizeof *(offsets)})
#define BUFFERS(out, in) ((ClewCollectiveBuffer[]){out, in})

#define ENTER_WITH_BUFFERS(root, reduction, sent, received, buffers)                               \
    const ClewCollective *collective =                                                             \
        (&(ClewCollective){CLEW_KEY(comm), root, reduction, sent, received});                      \
    clew_enter_collective(&caller, collective);                                                    \
    OPENING(clew_open_collective(&caller, collective, comm, buffers))

#define COLLECTIVE(width, call, immediate, root, reduction, sent, received, buffers, ...)          \
    BLOCKING_AND_IMMEDIATE(                                                                        \
        width, call, immediate, clew_has_immediate_twin(CLEW_MPI_##call, (buffers)->address),      \
        ENTER_WITH_BUFFERS(root, reduction, sent, received, buffers), __VA_ARGS__)                 \
    SINCE_MPI_4(MOVING(width, call##_init,                                                         \
                       ENTER_WITH_BUFFERS(root, reduction, sent, received, buffers), __VA_ARGS__,  \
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

/* Leaves a call that has returned `error`, and has made a window or file on `comm`. */
#define MADE_ON_COMM(error, made)                                                                  \
    ({                                                                                             \
        int code = error;                                                                          \
        clew_leave_creation(&caller, code,                                                         \
                            code == MPI_SUCCESS                                                    \
                                ? ((ClewMade){CLEW_KEY(*(made)), comm, LINEAGE(comm, 0)})          \
                                : CLEW_NOTHING_MADE,                                               \
                            NULL);                                                                 \
    })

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

#define ENTER_ON(handle, target) clew_enter_on_object(&caller, CLEW_KEY(handle), target, NULL)
#define TIMED(width, call, ...) RETURNING(width, call, clew_enter(&caller), __VA_ARGS__)
