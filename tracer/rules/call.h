/* A call whose arguments are being held against the standard. */
#pragma once

#include "format/rules-format.h"
#include "mpi/calls.h"

typedef enum __attribute__((packed)) {
    CLEW_P_NONE,
#define PARAMETER(name, ...) CLEW_P_##name,
#include "rules/parameters.def"
#undef PARAMETER
    CLEW_N_PARAMETERS,
} ClewParameter;

enum { CLEW_MOST_PARAMETERS = 13 };

typedef struct ClewCheckedCall ClewCheckedCall;

/* Like every check, it returns false once it has met a violation. */
typedef bool ClewOwnRule(ClewCheckedCall *call);

typedef struct {
    ClewOwnRule *rule; /* of a function that is not recorded, or NULL */
    bool is_large;
    bool is_for_any_time; /* it needs no MPI_Init, and any thread may call it */
    uint8_t n_parameters;
    ClewParameter parameters[CLEW_MOST_PARAMETERS];
} ClewPrototype;

struct ClewCheckedCall {
    const ClewPrototype *prototype; /* NULL if it had only to be kept apart from other threads */
    ClewCaller *caller;
    const ClewFunction *function;
    int64_t values[CLEW_MOST_PARAMETERS + 1]; /* by position */
    /* From 1. It is 0 for what the call lacks, or MPI ignores on this rank. */
    uint8_t positions[CLEW_N_PARAMETERS];
    struct ClewHandle *object;   /* the communicator, window or file, if it is known */
    struct ClewHandle *released; /* what it is about to free, or NULL */
    bool has_made_handles;       /* some that it names are not predefined */
    bool is_visiting;
    bool has_bad_data;  /* its buffers, counts or datatypes are what breaks a rule */
    uint32_t violation; /* its serial, or 0 */
    uint64_t anchor;    /* the call on which that hangs */
};

/* 0 if the call has none. */
static inline int64_t clew_argument(const ClewCheckedCall *call, ClewParameter parameter) {
    return call->values[call->positions[parameter]];
}

static inline const void *clew_pointer(const ClewCheckedCall *call, ClewParameter parameter) {
    return (const void *)(intptr_t)clew_argument(call, parameter);
}

CLEW_HOT bool clew_takes_requests(const ClewFunction *function) {
    return function->role >= CLEW_CALL_START && function->role <= CLEW_CALL_RELEASE;
}
