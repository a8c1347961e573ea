/* Replay's own meanings for the first families of the tracer's tables. */
#pragma once

#include "mpi/wrappers.h"
#include "turns.h"

#undef WRAPPER
#undef RETURNING

#define WRAPPER(width, call, body, ...)                                                            \
    CLEW_WRAPPER SYMBOL_##width(MPI_, call)(PARAMETERS(width, __VA_ARGS__)) {                      \
        CLEW_TURN("MPI_" #call SUFFIX_##width);                                                    \
        body;                                                                                      \
    }

#define TAKE(...) clew_turn_take(&turn, &(ClewAttempt){__VA_ARGS__})
#define KEEP(error) clew_turn_keep(&turn, error, request)
#define FIRST_ITEM clew_turn_item(&turn, 0)

/* Calls that are only held against the trace */

#define CHECKED(width, call, take, ...)                                                            \
    WRAPPER(width, call, take; return REAL(width, call)(__VA_ARGS__), __VA_ARGS__)
#define CHECKED_START(width, call, take, ...)                                                      \
    WRAPPER(width, call, take;                                                                     \
            return KEEP(REAL(width, call)(__VA_ARGS__, request)), __VA_ARGS__, request)

#define RETURNING(width, call, entry, ...) CHECKED(width, call, TAKE(0), __VA_ARGS__)
