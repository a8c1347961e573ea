/* Makes replay's wrappers from the tracer's table of calls, by giving its families new meanings. */
#include "detours.h"
#include "families.h"
#include "persistent.h"
#include "synchrony.h"

#undef SEND
#undef RECEIVE
#undef MATCHED_RECEIVE
#undef EXCHANGE
#undef PARTITIONED_SEND
#undef PARTITIONED_RECEIVE
#undef COLLECTIVE
#undef STARTING

#define STARTING(width, call, entry, ...) CHECKED_START(width, call, TAKE(0), __VA_ARGS__)

#define MATCHED_RECEIVE(width, call, immediate, ...)                                               \
    CHECKED(width, call, TAKE(0), __VA_ARGS__, status)                                             \
    CHECKED_START(width, immediate, TAKE(0), __VA_ARGS__)

/* Point to point */

#define OUTGOING MESSAGE(dest, tag, count, datatype)
#define INCOMING MESSAGE(source, tag, count, datatype)
#define TAKE_SEND(message) clew_turn_take_messages(&turn, message, NULL)
#define TAKE_RECEIVE(message) clew_turn_take_messages(&turn, NULL, message)

#define PREPARING(width, call, take, data, message, ...)                                           \
    WRAPPER(width, call, take;                                                                     \
            return clew_keep_persistent(&turn, REAL(width, call)(__VA_ARGS__, request), request,   \
                                        data, message),                                            \
                   __VA_ARGS__, request)

#define START_MESSAGE(width, call, data, message, ...)                                             \
    KEEP(clew_needs_stand_in(FIRST_ITEM) ? clew_start_stand_in(FIRST_ITEM, data, message, request) \
                                         : REAL(width, call)(__VA_ARGS__, request))

/* Where the run synchronises, a send that MPI might buffer is made in synchronous mode. */
#define IS_UNBUFFERED(call)                                                                        \
    (clew_synchronises() && clew_functions[CLEW_MPI_##call].mode != CLEW_SEND_BUFFERED)

#define SEND(width, call, immediate, ...)                                                          \
    WRAPPER(width, call, TAKE_SEND(OUTGOING);                                                      \
            if (IS_UNBUFFERED(call)) return YIELDING(width, Issend, __VA_ARGS__);                  \
            return FIRST_ITEM->treatment == CLEW_BUFFERED                                          \
                       ? clew_send_buffered(&turn, sendbuf, OUTGOING)                              \
                       : YIELDING(width, immediate, __VA_ARGS__),                                  \
                   __VA_ARGS__)                                                                    \
    WRAPPER(width, immediate, TAKE_SEND(OUTGOING);                                                 \
            if (IS_UNBUFFERED(call)) return REAL(width, Issend)(__VA_ARGS__, request);             \
            return START_MESSAGE(width, immediate, sendbuf, OUTGOING, __VA_ARGS__), __VA_ARGS__,   \
                   request)                                                                        \
    PREPARING(width, call##_init, TAKE_SEND(OUTGOING);                                             \
              if (IS_UNBUFFERED(call)) return REAL(width, Ssend_init)(__VA_ARGS__, request),       \
              sendbuf, OUTGOING, __VA_ARGS__)

#define TAKE_AND_FORCE                                                                             \
    TAKE_RECEIVE(INCOMING);                                                                        \
    clew_force_envelope(FIRST_ITEM, &source, &tag)

#define RECEIVE(width, call, immediate, ...)                                                       \
    WRAPPER(width, call, TAKE_AND_FORCE; clew_yield_until_arrival(INCOMING);                       \
            return REAL(width, call)(__VA_ARGS__, status), __VA_ARGS__, status)                    \
    WRAPPER(width, immediate, TAKE_AND_FORCE;                                                      \
            return START_MESSAGE(width, immediate, recvbuf, INCOMING, __VA_ARGS__), __VA_ARGS__,   \
                   request)                                                                        \
    PREPARING(width, call##_init, TAKE_RECEIVE(INCOMING), recvbuf, INCOMING, __VA_ARGS__)

/* An immediate exchange whose send is buffered is just its receive. */
static inline int start_buffered_exchange(const void *data, const ClewMessage *sent, void *room,
                                          const ClewMessage *wanted, MPI_Request *request) {
    int error = clew_send_copy(data, sent);
    return error != MPI_SUCCESS
               ? error
               : CLEW_WIDE(Irecv)(room, (ClewCount)wanted->count, wanted->datatype, wanted->peer,
                                  wanted->tag, wanted->comm, request);
}

#define EXCHANGE(width, call, immediate, from, sent, into, wanted, yielding, ...)                  \
    WRAPPER(width, call, clew_turn_take_messages(&turn, sent, wanted);                             \
            return clew_exchange(&turn, from, sent, into, *wanted, status), __VA_ARGS__, status)   \
    SINCE_MPI_4(                                                                                   \
        WRAPPER(width, immediate, clew_turn_take_messages(&turn, sent, wanted);                    \
                return KEEP(FIRST_ITEM->treatment == CLEW_BUFFERED                                 \
                                ? start_buffered_exchange(from, sent, into, wanted, request)       \
                                : REAL(width, immediate)(__VA_ARGS__, request)),                   \
                       __VA_ARGS__, request))

#define PARTITIONED_SEND(width, call, ...)                                                         \
    PREPARING(width, call, TAKE_SEND(PARTITIONS(dest)), NULL, NULL, __VA_ARGS__)
#define PARTITIONED_RECEIVE(width, call, ...)                                                      \
    PREPARING(width, call, TAKE_RECEIVE(PARTITIONS(source)), NULL, NULL, __VA_ARGS__)

/* Collectives */

/* FIELDS(count, comm) is `.count = count, .comm = comm`. */
#define FIELDS(...) PICK(__VA_ARGS__, , , , , F9, F8, F7, F6, F5, F4, F3, F2, F1, )(__VA_ARGS__)
#define F1(first) .first = (first)
#define F2(first, ...) F1(first), F1(__VA_ARGS__)
#define F3(first, ...) F1(first), F2(__VA_ARGS__)
#define F4(first, ...) F1(first), F3(__VA_ARGS__)
#define F5(first, ...) F1(first), F4(__VA_ARGS__)
#define F6(first, ...) F1(first), F5(__VA_ARGS__)
#define F7(first, ...) F1(first), F6(__VA_ARGS__)
#define F8(first, ...) F1(first), F7(__VA_ARGS__)
#define F9(first, ...) F1(first), F8(__VA_ARGS__)

#define FIND_ROUTE(width, call, ...)                                                               \
    int detour_tag = 0;                                                                            \
    ClewDetour arguments = (ClewDetour){CLEW_MPI_##call, sizeof(COUNT_##width),                    \
                                        sizeof(DISPLACEMENT_##width), FIELDS(__VA_ARGS__)};        \
    ClewRoute route = clew_turn_take_collective(&turn, &arguments, &detour_tag)

#define START_ROUTE(width, immediate, request, ...)                                                \
    (route == CLEW_ROUTE_DETOUR ? clew_start_detour(&arguments, detour_tag, request)               \
                                : REAL(width, immediate)(__VA_ARGS__, request))

/* A member may have to halt once the others can have its part. */
static int finish_collective(ClewTurn *turn, int error, MPI_Request *request) {
    clew_turn_item(turn, 1);
    return clew_yielding_wait(error, request, MPI_STATUS_IGNORE);
}

#define RUN_ROUTE(width, call, immediate, ...)                                                     \
    MPI_Request started;                                                                           \
    return route == CLEW_ROUTE_AS_GIVEN                                                            \
               ? REAL(width, call)(__VA_ARGS__)                                                    \
               : finish_collective(&turn, START_ROUTE(width, immediate, &started, __VA_ARGS__),    \
                                   &started)

/* The bodies have commas of their own, which WRAPPER would take apart. */
#define COLLECTIVE(width, call, immediate, root, reduction, sent, received, buffers, ...)          \
    CLEW_WRAPPER SYMBOL_##width(MPI_, call)(PARAMETERS(width, __VA_ARGS__)) {                      \
        CLEW_TURN("MPI_" #call SUFFIX_##width);                                                    \
        FIND_ROUTE(width, call, __VA_ARGS__);                                                      \
        clew_await_members(comm);                                                                  \
        RUN_ROUTE(width, call, immediate, __VA_ARGS__);                                            \
    }                                                                                              \
    CLEW_WRAPPER SYMBOL_##width(MPI_, immediate)(PARAMETERS(width, __VA_ARGS__, request)) {        \
        CLEW_TURN("MPI_" #immediate SUFFIX_##width);                                               \
        FIND_ROUTE(width, call, __VA_ARGS__);                                                      \
        return KEEP(clew_hold_collective(START_ROUTE(width, immediate, request, __VA_ARGS__),      \
                                         comm, request));                                          \
    }                                                                                              \
    SINCE_MPI_4(PREPARING(width, call##_init, TAKE(.signature.peer = (root), .comm = &comm), NULL, \
                          NULL, __VA_ARGS__, info))

#include "mpi/call-table.c" // NOLINT(bugprone-suspicious-include)
