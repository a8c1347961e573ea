/* Turns a row into the wrapper of a function that is checked, but leaves no record of its own. */
#pragma once

#include "rules/glance.h"

/* It has no name, which tells it from the rows of the table of functions. */
static const ClewFunction clew_unrecorded = {NULL, CLEW_CALL_TIMED, CLEW_FORM_BLOCKING,
                                             CLEW_WAITS_NOBODY};

#define CLEW_UNRECORDED_CALLER(name)                                                               \
    static const ClewCallType call_type = {name, &clew_unrecorded};                                \
    CLEW_SAVE_FRAME_POINTER();                                                                     \
    ClewCaller caller = {&call_type, __builtin_return_address(0), __builtin_dwarf_cfa()}

CLEW_HOT bool clew_may_call(void) {
    return clew_rules.owner == &clew_thread || clew_rules.admits_all;
}

/* The wrapper ends in a jump either way, and so needs no frame. */
#define UNRECORDED(width, call, has_rule, rule, is_for_any_time, before, ...)                      \
    CLEW_APART static int SYMBOL_##width(examine_, call)(PARAMETERS(width, __VA_ARGS__)) {         \
        CLEW_UNRECORDED_CALLER("MPI_" #call SUFFIX_##width);                                       \
        CLEW_PROTOTYPE(width, rule, is_for_any_time, __VA_ARGS__);                                 \
        ClewCheckedCall checked;                                                                   \
        bool is_followed = CLEW_EXAMINE(__VA_ARGS__);                                              \
        before;                                                                                    \
        return CLEW_CHECKED(REAL(width, call)(__VA_ARGS__));                                       \
    }                                                                                              \
    CLEW_WRAPPER SYMBOL_##width(MPI_, call)(PARAMETERS(width, __VA_ARGS__)) {                      \
        CLEW_GLANCE(&clew_unrecorded);                                                             \
        if (CLEW_USUALLY(!(has_rule) && CLEW_IS_USUAL(__VA_ARGS__) && clew_may_call()))            \
            return REAL(width, call)(__VA_ARGS__);                                                 \
        return SYMBOL_##width(examine_, call)(__VA_ARGS__);                                        \
    }

#define CHECKED(width, call, ...) UNRECORDED(width, call, false, NULL, false, , __VA_ARGS__)
#define AT_ANY_TIME(width, call, ...) UNRECORDED(width, call, false, NULL, true, , __VA_ARGS__)
#define RULED(width, call, rule, ...)                                                              \
    UNRECORDED(width, call, true, clew_rule_##rule, false, , __VA_ARGS__)
