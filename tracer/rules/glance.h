/* What a wrapper does about the rules. A glance at the arguments, which the compiler makes into a
 * few comparisons, passes the usual call. It only ever says that all is well: any doubt goes to
 * clew_examine_call(). */
#pragma once

#include "mpi/parameters.h"
#include "rules/handles.h"
#include "rules/rules.h"
#include "rules/threads.h"

typedef struct {
    const ClewFunction *function;
    const ClewHandle *object;
    const ClewHandle *op;
    const MPI_Request *requests;
    int n_requests;
    uint32_t classes; /* that all its datatypes have */
    unsigned highest_rank;
    bool has_rank;
} ClewGlance;

/* A copy of clew_functions that the compiler can see into, and so leaves out. */
static const ClewFunction clew_known_functions[CLEW_N_FUNCTIONS] __attribute__((unused)) = {
#define CLEW_FUNCTION(name, role, form, waits, ...)                                                \
    {NULL, CLEW_CALL_##role, CLEW_FORM_##form, CLEW_WAITS_##waits, __VA_ARGS__},
#include "format/functions.def"
#undef CLEW_FUNCTION
};

#define GLANCE(name)                                                                               \
    CLEW_HOT bool glance_##name(ClewGlance *glance __attribute__((unused)),                        \
                                int64_t value __attribute__((unused)))

GLANCE(any) {
    return true;
}

GLANCE(never) {
    return false;
}

GLANCE(natural) {
    return value >= 0;
}

GLANCE(length) {
    glance->n_requests = (int)value;
    return value >= 0;
}

GLANCE(pointer) {
    return value;
}

GLANCE(status) {
    return value || !MPI_STATUS_IGNORE;
}

GLANCE(oldstatus) {
    return value && value != (intptr_t)MPI_STATUS_IGNORE;
}

/* MPI_IN_PLACE is 1 or -1, and MPI_BOTTOM is 0. */
GLANCE(buffer) {
    return (uint64_t)value + 1 > 2;
}

GLANCE(sendbuf) {
    const ClewFunction *function = glance->function;
    return function->role == CLEW_CALL_COLLECTIVE && function->flow == CLEW_FLOW_ALL
               ? value != 0
               : glance_buffer(glance, value);
}

GLANCE(comm) {
    return (glance->object = clew_glance_at_handle(CLEW_SUBJECT_COMM, (uintptr_t)value));
}

GLANCE(window) {
    return (glance->object = clew_glance_at_handle(CLEW_SUBJECT_WINDOW, (uintptr_t)value));
}

GLANCE(op) {
    return (glance->op = clew_glance_at_handle(CLEW_SUBJECT_OP, (uintptr_t)value));
}

GLANCE(datatype) {
    const ClewHandle *datatype = clew_glance_at_handle(CLEW_SUBJECT_DATATYPE, (uintptr_t)value);
    if (datatype)
        glance->classes &= datatype->classes;
    return datatype;
}

GLANCE(root) {
    if ((unsigned)value > glance->highest_rank)
        glance->highest_rank = (unsigned)value;
    glance->has_rank = true;
    return true;
}

GLANCE(peer) {
    return glance_root(glance, value == MPI_PROC_NULL ? 0 : value);
}

GLANCE(source) {
    return glance_peer(glance, value == MPI_ANY_SOURCE ? 0 : value);
}

GLANCE(recvtag) {
    return (unsigned)value <= clew_rules.tag_ub || value == MPI_ANY_TAG;
}

GLANCE(tag) {
    ClewCallRole role = glance->function->role;
    if (role == CLEW_CALL_RECEIVE || role == CLEW_CALL_PROBE || role == CLEW_CALL_MATCHING_PROBE)
        return glance_recvtag(glance, value);
    return (unsigned)value <= clew_rules.tag_ub;
}

GLANCE(request) {
    glance->requests = (const MPI_Request *)(intptr_t)value;
    return value;
}

#undef GLANCE

#define PARAMETER(name, how, ...)                                                                  \
    CLEW_HOT bool clew_glance_at_##name(ClewGlance *glance, int64_t value) {                       \
        return glance_##how(glance, value);                                                        \
    }
#include "rules/parameters.def"
#undef PARAMETER

/* Some calls are never usual: what they make, start or end has to be followed. */
CLEW_HOT bool clew_may_be_usual(const ClewFunction *function) {
    return function->form < CLEW_FORM_PERSISTENT && function->role != CLEW_CALL_FINALIZE &&
           function->flow != CLEW_FLOW_NEIGHBOURS &&
           (!clew_takes_requests(function) || function->role == CLEW_CALL_COMPLETION ||
            function->role == CLEW_CALL_INSPECTION);
}

/* What the arguments have to be to each other. */
CLEW_HOT bool clew_ends_glance(const ClewGlance *glance) {
    const ClewFunction *function = glance->function;
    const ClewHandle *object = glance->object;
    if (glance->has_rank && (!object || glance->highest_rank >= (unsigned)object->n_peers))
        return false;
    if (function->flow != CLEW_FLOW_NONE && (!object || object->is_inter))
        return false;
    if (glance->op && (!(glance->op->classes & glance->classes) ||
                       (function->role == CLEW_CALL_REMOTE_ACCESS && !glance->op->is_predefined)))
        return false;
    for (int i = 0; clew_takes_requests(function) && i < glance->n_requests; i++)
        if (!clew_is_well_formed(CLEW_KEY(glance->requests[i]), CLEW_KEY(MPI_REQUEST_NULL)))
            return false;
    return true;
}

/* For a usual call, where all threads may call MPI. Returns whether it has to be finished. */
CLEW_HOT bool clew_admit(ClewCheckedCall *call, ClewCaller *caller, const ClewGlance *glance) {
    if (!clew_is_exclusive(glance->function))
        return false;
    call->prototype = NULL;
    call->caller = caller;
    call->violation = 0;
    call->has_bad_data = false;
    clew_begin_visit(call, glance->object,
                     clew_takes_requests(glance->function) ? glance->requests : NULL,
                     glance->n_requests);
    return true;
}

#define CLEW_GLANCE_AT(name) clew_glance_at_##name(&glance, (int64_t)(name)) &&
#define CLEW_PARAMETER_OF(name) CLEW_P_##name,
#define CLEW_VALUE_OF(name) (int64_t)(name),

#define CLEW_GLANCE(function)                                                                      \
    ClewGlance glance = {function, .n_requests = 1, .classes = CLEW_ALL_CLASSES}
#define CLEW_IS_USUAL(...)                                                                         \
    (clew_may_be_usual(glance.function) && FOR_EACH(CLEW_GLANCE_AT, __VA_ARGS__)                   \
                                               clew_ends_glance(&glance))

#define CLEW_PROTOTYPE(width, rule, is_for_any_time, ...)                                          \
    static const ClewPrototype prototype = {rule,                                                  \
                                            IS_##width,                                            \
                                            is_for_any_time,                                       \
                                            N_PARAMETERS(__VA_ARGS__),                             \
                                            {FOR_EACH(CLEW_PARAMETER_OF, __VA_ARGS__)}}
#define CLEW_EXAMINE(...)                                                                          \
    clew_examine_call(&checked, &caller, &prototype,                                               \
                      (const int64_t[]){FOR_EACH(CLEW_VALUE_OF, __VA_ARGS__)})

/* Follows CLEW_CALLER(call), with the parameters in their order. */
#define CLEW_CHECK_AS(width, call, ...)                                                            \
    CLEW_PROTOTYPE(width, NULL, false, __VA_ARGS__);                                               \
    CLEW_GLANCE(&clew_known_functions[CLEW_MPI_##call]);                                           \
    ClewCheckedCall checked;                                                                       \
    bool is_usual = CLEW_IS_USUAL(__VA_ARGS__);                                                    \
    bool is_followed = CLEW_USUALLY(is_usual && clew_rules.owner == &clew_thread) ? false          \
                       : is_usual && clew_rules.admits_all && clew_visitor                         \
                           ? clew_admit(&checked, &caller, &glance)                                \
                           : CLEW_EXAMINE(__VA_ARGS__)
#define CLEW_CHECK(call, ...) CLEW_CHECK_AS(SMALL, call, __VA_ARGS__)

/* The same for a function without parameters. */
#define CLEW_CHECK_BARE()                                                                          \
    static const ClewPrototype prototype = {NULL};                                                 \
    ClewCheckedCall checked;                                                                       \
    bool is_followed = clew_examine_call(&checked, &caller, &prototype, NULL)

/* Such data is not followed, which would only tell of the same fault again. */
#define CLEW_HAS_BAD_DATA (CLEW_RARELY(is_followed) && checked.has_bad_data)

/* What the wrapper returns. */
#define CLEW_CHECKED(error)                                                                        \
    ({                                                                                             \
        int returned = error;                                                                      \
        CLEW_RARELY(is_followed) ? clew_finish_call(&checked, returned) : returned;                \
    })
