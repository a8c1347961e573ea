/* Records that a call breaks a rule. Hold the lock. */
#pragma once

#include "rules/call.h"

typedef struct {
    ClewRule rule;
    ClewParameter parameter;
    int64_t value;
    int64_t limit;
    int64_t element; /* of an array, from 1 */
} ClewBreach;

/* These return false, for a check to return in turn. They record nothing where what the tracer
 * knows may be out of date, and only a call's first violation. */
CLEW_COLD bool clew_violate(ClewCheckedCall *call, ClewBreach breach);
CLEW_COLD bool clew_violate_beside(ClewCheckedCall *call, ClewRule rule, const ClewThread *other);

/* Adds to the call's violation, if it has one. `stack` is as in an annotation. */
void clew_add_sequel(const ClewCheckedCall *call, ClewRule sequel, int64_t value, uint32_t stack);

ClewSubject clew_subject_of(ClewParameter parameter);

/* The stack of a call, as an annotation names it. It takes microseconds. */
uint32_t clew_define_stack(const ClewCaller *caller);

enum { CLEW_LONGEST_FUNCTION_NAME = 40 };

/* Appends a function's name to an annotation's numbers, and returns how many those are now. */
size_t clew_append_name(int64_t *numbers, size_t n, const char *name);

/* These need a `call`. */
#define HAS(name) (call->positions[CLEW_P_##name] != 0)
#define ARGUMENT(name) clew_argument(call, CLEW_P_##name)
#define AS(Type, name) ((Type)(intptr_t)ARGUMENT(name))
#define IGNORE(name) (call->positions[CLEW_P_##name] = 0)
#define IS(name) (call->function == &clew_functions[CLEW_MPI_##name])
#define CLEW_REQUIRE(condition, rule, ...)                                                         \
    ((condition) || clew_violate(call, (ClewBreach){CLEW_RULE_##rule, __VA_ARGS__}))
