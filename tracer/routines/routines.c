#include "routines/routines.h"

#include "process/bindings.h"
#include "routines/call-stack.h"
#include "routines/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define HOOK __attribute__((visibility("default"), no_instrument_function)) void

/* The names are the compilers'. */
// NOLINTBEGIN(clang-diagnostic-reserved-identifier)
HOOK __cyg_profile_func_enter(void *function, void *call_site);
HOOK __cyg_profile_func_exit(void *function, void *call_site);
// NOLINTEND(clang-diagnostic-reserved-identifier)

typedef enum { UNDECIDED, MEASURING, OFF } Mode;

static Mode mode;
static bool has_stream;
static pthread_key_t ending_key;

/* With the default model, a first use could call a malloc() that is itself instrumented. */
static __thread struct {
    /* Above 0 within a hook, which such a malloc() or a signal handler must not enter again. */
    unsigned busy;
    ClewCallStack *stack;
} own __attribute__((tls_model("initial-exec")));

static inline void step_in(void) {
    own.busy++;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void step_out(void) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    own.busy--;
}

static inline bool is_idle(void) {
    return __atomic_load_n(&mode, __ATOMIC_RELAXED) == OFF || own.busy || clew_lock_holder.depth;
}

/* Any thread may write from now on, so MPI calls have to take the lock too. */
static void guard_stream(void) {
    clew_allow_bias();
    clew_tracer.has_threads = true;
}

/* The child of a fork shares its parent's tallies. */
static void turn_off(void) {
    __atomic_store_n(&mode, OFF, __ATOMIC_RELAXED);
}

static void end_thread(void *stack) {
    if (is_idle())
        return;
    step_in(); /* for good: other destructors may still run */
    own.stack = NULL;
    clew_stack_free(stack);
}

static void start_measuring(const void *function) {
    const char *throttle = getenv("CLEW_THROTTLE");
    clew_measuring.settings = clew_settings_find(function);
    clew_measuring.throttles = !throttle || strcmp(throttle, "0") != 0;
    guard_stream();
    pthread_key_create(&ending_key, end_thread);
    pthread_atfork(NULL, NULL, turn_off);
    if (has_stream)
        clew_contexts_publish(clew_measuring.settings);
    __atomic_store_n(&mode, MEASURING, __ATOMIC_RELAXED);
}

static void begin_thread(const void *function) {
    const char *bundle = getenv("CLEW_OUTPUT");
    if (mode == UNDECIDED && (!bundle || !*bundle))
        turn_off();
    /* After a dlopen(), the main thread may be writing without the lock. Only it can start. */
    bool may_start = !has_stream || clew_tracer.has_threads || clew_is_main_thread();
    if (mode == OFF || !may_start)
        return;
    clew_take_lock();
    if (mode == UNDECIDED)
        start_measuring(function);
    own.stack = clew_stack_new();
    pthread_setspecific(ending_key, own.stack);
    clew_release_lock();
}

HOOK __cyg_profile_func_enter(void *function, void *call_site) {
    (void)call_site;
    if (is_idle())
        return;
    step_in();
    if (!own.stack) {
        int programs_errno = errno;
        begin_thread(function);
        errno = programs_errno;
    }
    if (own.stack)
        clew_stack_enter(own.stack, function);
    step_out();
}

HOOK __cyg_profile_func_exit(void *function, void *call_site) {
    (void)call_site;
    if (is_idle() || !own.stack)
        return;
    step_in();
    clew_stack_leave(own.stack, function);
    step_out();
}

void clew_routines_begin(bool is_traced) {
    if (!is_traced) {
        turn_off();
        return;
    }
    if (clew_is_imported("__cyg_profile_func_enter"))
        guard_stream();
    clew_take_lock();
    has_stream = true;
    if (mode == MEASURING)
        clew_contexts_publish(clew_measuring.settings);
    if (own.stack)
        clew_stack_write_entries(own.stack);
    clew_release_lock();
}

void clew_routines_change_phase(const char *name) {
    if (is_idle())
        return;
    clew_take_lock();
    clew_set_phase(name);
    if (own.stack)
        clew_stack_follow_phase(own.stack);
    clew_release_lock();
}
