#include "routines/call-stack.h"

#include "routines/memory.h"
#include "routines/settings.h"
#include "stream/clock.h"

#include "hooks/clew-constructs.h"
#include <endian.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THROTTLE_CALLS = 100000, THROTTLE_NANOSECONDS = 10000, LONGEST_PHASE = 1024 };

/* Beyond either, a recursive call counts in its earlier context, which bounds the space. */
enum { DEEPEST_RECURSION = 64, MOST_RECURSIVE_CONTEXTS = 1 << 14 };

typedef struct {
    const void *function;
    ClewContext *context; /* NULL for a routine that is left out */
    ClewContext *caller;
    ClewContext *charged_caller;
    uint64_t start; /* 0 if it is not timed */
    uint64_t memory;
    uint64_t headroom;
    bool is_traced;
} Call;

struct ClewCallStack {
    Call *calls;
    size_t n_calls;
    size_t capacity;
    uint32_t depth; /* without the routines that are left out */
    uint64_t phase;
    ClewContext *thread;
    ClewContext *root; /* the thread, or its phase */
    ClewContext *current;
    ClewContext *charged; /* whose exclusive time runs, or NULL */
    ClewTable contexts;   /* by function or phase, and by the context that holds it */
    ClewTable routines;
};

ClewMeasuring clew_measuring;

static char phase_name[LONGEST_PHASE + 1] = "start";
static uint64_t phase_key = 1; /* a hash of the name, and never 0 */

static inline bool measures(uint32_t modules) {
    return clew_measuring.settings.modules & modules;
}

static inline void add(uint64_t *stored, uint64_t amount) {
    *stored = htole64(le64toh(*stored) + amount);
}

static inline void move_to(ClewCallStack *stack, ClewContext *context) {
    stack->current = context;
    clew_move_thread(context->number);
}

static inline void charge(ClewCallStack *stack, ClewContext *context, uint64_t now) {
    if (stack->charged) {
        ClewTally *tally = stack->charged->tally;
        add(&tally->exclusive, now - le64toh(tally->charged_since));
        tally->charged_since = 0;
    }
    stack->charged = context;
    if (context)
        context->tally->charged_since = htole64(now);
}

static inline void start_clock(ClewCallStack *stack, Call *call, uint64_t now) {
    if (call->context->n_open++ == 0)
        call->context->tally->open_since = htole64(now);
    call->charged_caller = stack->charged;
    charge(stack, call->context, now);
}

static inline void stop_clock(ClewCallStack *stack, const Call *call, uint64_t now) {
    ClewTally *tally = call->context->tally;
    charge(stack, call->charged_caller, now);
    if (--call->context->n_open > 0)
        return;
    add(&tally->inclusive, now - le64toh(tally->open_since));
    tally->open_since = 0;
}

/* NULL for a routine. */
static const char *construct_of(const void *function) {
    uintptr_t address = (uintptr_t)function;
    return address & CLEW_CONSTRUCT_BIT ? (const char *)(address ^ CLEW_CONSTRUCT_BIT) : NULL;
}

static ClewContext *make_routine_context(ClewCallStack *stack, ClewContext *holder,
                                         const void *function) {
    if (holder->depth >= DEEPEST_RECURSION || stack->contexts.count > MOST_RECURSIVE_CONTEXTS)
        for (ClewContext *above = holder; above->kind >= CLEW_CONTEXT_ROUTINE;
             above = above->parent)
            if (above->function == function)
                return above;
    ClewEntry *entry = clew_table_get(&stack->routines, CLEW_KEY(function), stack);
    const char *construct = construct_of(function);
    if (!entry->is_defined)
        clew_table_define(&stack->routines, entry)->pointer =
            !construct && clew_settings_exclude(function) ? NULL : calloc(1, sizeof(ClewRoutine));
    ClewContext wanted = {construct ? CLEW_CONTEXT_CONSTRUCT : CLEW_CONTEXT_ROUTINE, holder,
                          .function = function, .routine = entry->pointer};
    if (!wanted.routine || (construct && !(wanted.construct = strdup(construct))))
        return NULL;
    return clew_context_new(&wanted, measures(CLEW_MODULES_TIMING));
}

static ClewContext *define_context(ClewCallStack *stack, ClewContext *holder,
                                   const void *function) {
    clew_take_lock();
    int programs_errno = errno;
    ClewContext *context = make_routine_context(stack, holder, function);
    ClewEntry *entry = clew_table_get(&stack->contexts, CLEW_KEY(function), holder);
    clew_table_define(&stack->contexts, entry)->pointer = context;
    errno = programs_errno;
    clew_release_lock();
    return context;
}

static inline ClewContext *find_context(ClewCallStack *stack, const void *function) {
    ClewContext *holder = measures(CLEW_MODULES_PATHS) ? stack->current : stack->root;
    const ClewEntry *entry = stack->contexts.slots
                                 ? clew_table_slot(&stack->contexts, CLEW_KEY(function), holder)
                                 : NULL;
    return entry && entry->is_defined ? entry->pointer : define_context(stack, holder, function);
}

void clew_set_phase(const char *name) {
    snprintf(phase_name, sizeof phase_name, "%s", name);
    __atomic_store_n(&phase_key, strcmp(name, "start") == 0 ? 1 : clew_hash_text(0, name) | 2,
                     __ATOMIC_RELAXED);
}

static bool find_phase(ClewCallStack *stack) {
    clew_take_lock();
    int programs_errno = errno;
    stack->phase = phase_key;
    ClewEntry *entry = clew_table_get(&stack->contexts, stack->phase, stack->thread);
    if (!entry->is_defined) {
        ClewContext wanted = {CLEW_CONTEXT_PHASE, stack->thread, .phase = strdup(phase_name)};
        clew_table_define(&stack->contexts, entry)->pointer =
            wanted.phase ? clew_context_new(&wanted, true) : NULL;
    }
    if (entry->pointer)
        stack->root = entry->pointer;
    errno = programs_errno;
    clew_release_lock();
    return entry->pointer;
}

/* A call that spans phases is counted in the first, and its time goes to each in turn. */
void clew_stack_follow_phase(ClewCallStack *stack) {
    if (!measures(CLEW_MODULE_PHASE) ||
        stack->phase == __atomic_load_n(&phase_key, __ATOMIC_RELAXED) || !find_phase(stack))
        return;
    uint64_t now = clew_nanoseconds();
    for (size_t i = stack->n_calls; i-- > 0;)
        if (stack->calls[i].start)
            stop_clock(stack, &stack->calls[i], now);
    move_to(stack, stack->root);
    for (size_t i = 0; i < stack->n_calls; i++) {
        Call *call = &stack->calls[i];
        if (!call->context)
            continue;
        ClewContext *moved = find_context(stack, call->function);
        call->caller = stack->current;
        move_to(stack, call->context = moved ? moved : call->context);
        if (call->start)
            start_clock(stack, call, now);
    }
}

static void sample_memory(Call *call) {
    int programs_errno = errno;
    ClewTally *tally = call->context->tally;
    if (measures(CLEW_MODULE_MEMORY))
        call->memory = clew_heap_in_use() + 1;
    if (measures(CLEW_MODULE_HEADROOM))
        call->headroom = clew_headroom(clew_nanoseconds()) + 1;
    if (call->memory > le64toh(tally->memory))
        tally->memory = htole64(call->memory);
    if (!tally->headroom || call->headroom < le64toh(tally->headroom))
        tally->headroom = htole64(call->headroom);
    errno = programs_errno;
}

static void write_entry(Call *call) {
    call->is_traced =
        clew_context_write_entry(call->context, call->start, call->memory, call->headroom);
}

void clew_stack_write_entries(ClewCallStack *stack) {
    for (size_t i = 0; measures(CLEW_MODULE_TRACE) && i < stack->n_calls; i++)
        if (stack->calls[i].start)
            write_entry(&stack->calls[i]);
}

static inline void measure_entry(ClewCallStack *stack, Call *call) {
    ClewTally *tally = call->context->tally;
    add(&tally->calls, 1);
    if (call->context->routine->is_throttled) {
        add(&tally->throttling, tally->throttling ? 1 : 2);
        return;
    }
    if (measures(CLEW_MODULE_MEMORY | CLEW_MODULE_HEADROOM))
        sample_memory(call);
    call->start = clew_nanoseconds();
    start_clock(stack, call, call->start);
    if (measures(CLEW_MODULE_TRACE)) {
        clew_take_lock();
        write_entry(call);
        clew_release_lock();
    }
}

static inline void measure_exit(ClewCallStack *stack, const Call *call) {
    uint64_t now = clew_nanoseconds();
    ClewRoutine *routine = call->context->routine;
    stop_clock(stack, call, now);
    if (call->is_traced) {
        clew_take_lock();
        clew_context_write_exit(call->context, now);
        clew_release_lock();
    }
    routine->elapsed += now - call->start;
    if (++routine->n_returns <= THROTTLE_CALLS || routine->is_throttled ||
        routine->elapsed >= routine->n_returns * THROTTLE_NANOSECONDS ||
        !clew_measuring.throttles || call->context->construct)
        return;
    routine->is_throttled = true;
    call->context->tally->throttling = htole64(1);
}

static bool grow(ClewCallStack *stack) {
    int programs_errno = errno;
    size_t capacity = stack->capacity * 2 + 64;
    Call *calls = reallocarray(stack->calls, capacity, sizeof *calls);
    if (calls) {
        stack->calls = calls;
        stack->capacity = capacity;
    }
    errno = programs_errno;
    return calls;
}

void clew_stack_enter(ClewCallStack *stack, const void *function) {
    if (stack->n_calls == stack->capacity && !grow(stack))
        return;
    if (measures(CLEW_MODULE_PHASE))
        clew_stack_follow_phase(stack);
    bool is_too_deep = measures(CLEW_MODULE_DEPTH) && stack->depth >= clew_measuring.settings.depth;
    ClewContext *context = is_too_deep ? NULL : find_context(stack, function);
    Call *call = &stack->calls[stack->n_calls++];
    *call = (Call){function, context, stack->current};
    if (!context)
        return;
    stack->depth++;
    move_to(stack, context);
    if (context->tally)
        measure_entry(stack, call);
}

static inline void unwind(ClewCallStack *stack, size_t n_left) {
    while (stack->n_calls > n_left) {
        const Call *call = &stack->calls[--stack->n_calls];
        if (!call->context)
            continue;
        if (call->start)
            measure_exit(stack, call);
        stack->depth--;
        move_to(stack, call->caller);
    }
}

/* A longjmp() skips exits. The routines that it left end with the one that it went to. */
void clew_stack_leave(ClewCallStack *stack, const void *function) {
    if (measures(CLEW_MODULE_PHASE))
        clew_stack_follow_phase(stack);
    size_t n = stack->n_calls;
    while (n > 0 && stack->calls[n - 1].function != function)
        n--;
    if (n > 0)
        unwind(stack, n - 1);
}

ClewCallStack *clew_stack_new(void) {
    ClewCallStack *stack = calloc(1, sizeof *stack);
    ClewContext wanted = {CLEW_CONTEXT_THREAD, .thread = &clew_thread};
    ClewContext *thread = stack ? clew_context_new(&wanted, measures(CLEW_MODULES_TIMING)) : NULL;
    if (!thread) {
        free(stack);
        return NULL;
    }
    stack->thread = stack->root = stack->current = thread;
    return stack;
}

void clew_stack_free(ClewCallStack *stack) {
    unwind(stack, 0);
    clew_take_lock();
    stack->thread->thread = NULL;
    clew_release_lock();
    for (size_t i = 0; stack->routines.slots && i <= stack->routines.last_slot; i++)
        free(stack->routines.slots[i].pointer);
    free(stack->routines.slots);
    free(stack->contexts.slots);
    free(stack->calls);
    free(stack);
}
