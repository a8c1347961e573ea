/* Standing in for a function of the C library. */
#pragma once

#include "dispatch/dispatcher.h"

#define CLEW_INTERPOSED __attribute__((visibility("default")))

/* The function that the program would have called. It is looked up at load time, since that is
 * unsafe in a signal handler, or else at first use: other libraries start earlier. */
#define CLEW_NEXT(name) (next_##name())

#define CLEW_DECLARE_NEXT(name) CLEW_DECLARE_NEXT_AS(name, __typeof__(name))

// NOLINTBEGIN(bugprone-macro-parentheses): a type takes none
#define CLEW_DECLARE_NEXT_AS(name, Type)                                                           \
    static Type *next_##name(void) {                                                               \
        static void *next;                                                                         \
        if (!next)                                                                                 \
            next = clew_next_definition(#name);                                                    \
        return (Type *)next;                                                                       \
    }                                                                                              \
    __attribute__((constructor)) static void look_up_##name(void) {                                \
        next_##name();                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)
