#include "rules/rules.h"

#include "mpi/lifetime.h"
#include "rules/arguments.h"
#include "rules/doubts.h"
#include "rules/following.h"
#include "rules/leaks.h"
#include "rules/predefined.h"
#include "rules/threads.h"
#include "rules/violations.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

ClewRules clew_rules = {.tag_ub = INT_MAX};

static bool has_begun; /* a world or a session, at any time */
static bool had_world;
static bool has_world;
static int n_sessions;

static void begin(int level) {
    if (!has_begun)
        clew_add_predefined_handles();
    has_begun = true;
    clew_set_thread_level(level);
}

void clew_begin_world(int level) {
    int *tag_ub;
    int is_set = 0;
    begin(level);
    had_world = has_world = true;
    clew_set_main_thread();
    clew_add_predefined_comms();
    if (PMPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, (void *)&tag_ub, &is_set) == MPI_SUCCESS &&
        is_set)
        clew_rules.tag_ub = (unsigned)*tag_ub;
}

void clew_begin_session(void) {
    begin(MPI_THREAD_MULTIPLE);
    n_sessions++;
}

static bool is_within_mpi(void) {
    return has_world || n_sessions > 0;
}

static void end_if_over(void) {
    if (is_within_mpi())
        return;
    clew_rules.owner = NULL;
    clew_rules.admits_all = false;
    clew_write_leaks();
}

void clew_end_world(void) {
    has_world = false;
    end_if_over();
}

void clew_end_session(void) {
    n_sessions--;
    end_if_over();
}

void clew_check_init(ClewCaller *caller) {
    if (!had_world || !clew_lock())
        return;
    clew_violate(&(ClewCheckedCall){.caller = caller}, (ClewBreach){CLEW_RULE_SECOND_INIT});
    clew_unlock();
}

/* A tool of the program's own may have started MPI past the wrappers. */
static bool comes_too_early(void) {
    static bool is_untraced;
    int is_initialized = 0;
    if (is_untraced || clew_has_started())
        return false;
    PMPI_Initialized(&is_initialized);
    is_untraced = is_initialized || !clew_sees_all_handles();
    return !is_untraced && !clew_is_called_by_mpi();
}

static void take_arguments(ClewCheckedCall *call, const int64_t *values) {
    const ClewPrototype *prototype = call->prototype;
    memset(call->positions, 0, sizeof call->positions);
    call->values[0] = 0;
    for (uint8_t i = 0; i < prototype->n_parameters; i++) {
        call->positions[prototype->parameters[i]] = i + 1;
        call->values[i + 1] = values[i];
    }
    call->function = call->caller->type->function;
    call->object = call->released = NULL;
    call->has_made_handles = call->is_visiting = call->has_bad_data = false;
    call->violation = 0;
}

/* A call from the wrong thread still has its handles followed, so its arguments are looked at. */
static void check(ClewCheckedCall *call) {
    bool needs_mpi = !call->prototype->is_for_any_time;
    if (needs_mpi && !is_within_mpi()) {
        clew_violate(call,
                     (ClewBreach){had_world ? CLEW_RULE_AFTER_FINALIZE : CLEW_RULE_BEFORE_INIT});
        return;
    }
    if (needs_mpi)
        clew_check_thread(call);
    if (clew_check_arguments(call) && clew_rules.admits_all && clew_visitor &&
        clew_is_exclusive(call->function))
        clew_begin_visit(call, call->object,
                         clew_takes_requests(call->function) ? clew_requests_of(call) : NULL,
                         clew_count_requests(call));
}

bool clew_examine_call(ClewCheckedCall *call, ClewCaller *caller, const ClewPrototype *prototype,
                       const int64_t *values) {
    int programs_errno = errno;
    if (!has_begun && !prototype->is_for_any_time && comes_too_early())
        clew_start_early(caller, prototype->n_parameters == 0);
    /* A program that breaks its promise of one thread must not break the stream too. */
    if (clew_writer.state && !clew_tracer.has_threads && !clew_is_main_thread())
        clew_tracer.has_threads = true;
    bool is_followed = clew_lock();
    if (is_followed) {
        call->prototype = prototype;
        call->caller = caller;
        take_arguments(call, values);
        check(call);
        is_followed = call->violation || call->is_visiting || clew_changes_handles(call);
        clew_unlock();
    }
    errno = programs_errno;
    return is_followed;
}

CLEW_APART static int follow(ClewCheckedCall *call, int error) {
    if (!clew_lock())
        return error;
    int programs_errno = errno;
    clew_add_sequel(call, CLEW_SEQUEL_RETURNED, error != MPI_SUCCESS, 0);
    if (call->prototype && error == MPI_SUCCESS && is_within_mpi() && clew_changes_handles(call))
        clew_follow_handles(call);
    errno = programs_errno;
    clew_unlock();
    return error;
}

int clew_finish_call(ClewCheckedCall *call, int error) {
    if (call->is_visiting)
        clew_end_visit();
    return call->prototype || call->violation ? follow(call, error) : error;
}
