/* A frame's size follows from its return address, so the return addresses alone fix a stack. The
 * exception is a frame that grows, as with alloca() or a Fortran automatic array: it is laid out
 * from its frame pointer, so the place where a callee has saved that is one of the words too. */
#include "stacks/unwind.h"

#include "process/bindings.h"
#include "process/valgrind.h"
#include "python/frames.h"
#include "stream/modules.h"

#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <unwind.h>

/* DWARF's number of the frame pointer, and the end of a frame at which registers are saved. */
#if defined(__x86_64__)
enum { FRAME_REGISTER = 6, SAVES_AT_TOP = true };
#elif defined(__aarch64__)
enum { FRAME_REGISTER = 29, SAVES_AT_TOP = false };
#else
enum { FRAME_REGISTER = -1, SAVES_AT_TOP = false };
#endif

enum { MOST_SAVED_WORDS = 32 };

typedef struct {
    const ClewCaller *caller;
    size_t depth;
    ClewUnwound *stack;
    bool has_reached_caller;
    /* Of the frame that was visited last. */
    const uintptr_t *stack_pointer;
    uintptr_t frame_pointer;
    const uintptr_t *saved_frame_pointer; /* where one of its callees has put that, or NULL */
    /* Without the start-up code that has been seen since the program's last frame. */
    size_t n_own_frames;
    size_t n_own_words;
} Walk;

static ClewModule libc;
static ClewModule tracer;

static bool holds(const ClewModule *module, uintptr_t address) {
    return address >= module->start && address < module->end;
}

/* Where the frame from `low` to `high` has saved a register, or NULL. */
static const uintptr_t *find_saved(const uintptr_t *low, const uintptr_t *high, uintptr_t value) {
    for (ptrdiff_t i = 0; low && FRAME_REGISTER >= 0 && i < high - low && i < MOST_SAVED_WORDS;
         i++) {
        const uintptr_t *slot = SAVES_AT_TOP ? high - 1 - i : low + i;
        if (*slot == value)
            return slot;
    }
    return NULL;
}

static void add_word(ClewUnwound *stack, const uintptr_t *slot, uintptr_t value) {
    stack->has_words &= slot && stack->n_words < CLEW_MOST_STACK_WORDS;
    if (stack->has_words)
        stack->words[stack->n_words++] = (ClewStackWord){slot, value};
}

/* The frame that was visited last ends at `end`. A frame pointer points just below a return
 * address, which tells it from any other use of its register. */
static void add_words(const Walk *walk, const uintptr_t *end, uintptr_t return_address) {
    const uintptr_t *record = (const uintptr_t *)walk->frame_pointer;
    if (walk->frame_pointer % sizeof *record == 0 && record >= walk->stack_pointer &&
        record < end - 1 && record[1] == return_address)
        add_word(walk->stack, walk->saved_frame_pointer, walk->frame_pointer);
    add_word(walk->stack, find_saved(walk->stack_pointer, end, return_address), return_address);
}

static void add_frame(Walk *walk, uintptr_t address, uintptr_t function) {
    ClewUnwound *stack = walk->stack;
    if (holds(&tracer, address) || (stack->n_frames == 0 && clew_is_in_binding(address)))
        return;
    bool is_after_own = walk->n_own_frames == stack->n_frames;
    bool is_start_up = holds(&libc, address) || function == getauxval(AT_ENTRY);
    bool is_evaluator = clew_python_is_evaluator(function);
    stack->frames[stack->n_frames++] = (ClewNativeFrame){address, is_evaluator};
    stack->is_interpreted |= is_evaluator;
    if (!is_start_up || stack->n_frames == 1)
        walk->n_own_frames = stack->n_frames;
    if (!is_start_up || is_after_own)
        walk->n_own_words = stack->n_words;
}

/* The unwinder gives a frame's address together with the end of its callee's frame. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *data) {
    Walk *walk = data;
    uintptr_t address = _Unwind_GetIP(context);
    const uintptr_t *stack_pointer = (const uintptr_t *)_Unwind_GetCFA(context);
    uintptr_t frame_pointer = FRAME_REGISTER >= 0 ? _Unwind_GetGR(context, FRAME_REGISTER) : 0;
    if (!address)
        return _URC_END_OF_STACK;
    if (walk->has_reached_caller)
        add_words(walk, stack_pointer, address);
    if (frame_pointer != walk->frame_pointer)
        walk->saved_frame_pointer = find_saved(walk->stack_pointer, stack_pointer, frame_pointer);
    walk->stack_pointer = stack_pointer;
    walk->frame_pointer = frame_pointer;
    walk->has_reached_caller |= (const char *)stack_pointer == walk->caller->frame;
    if (walk->has_reached_caller)
        add_frame(walk, address, _Unwind_GetRegionStart(context));
    return walk->stack->n_frames < walk->depth ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void clew_unwind(const ClewCaller *caller, size_t depth, ClewUnwound *stack) {
    uintptr_t return_address = (uintptr_t)caller->return_address;
    Walk walk = {caller, depth, stack};
    if (!libc.path) {
        libc = clew_find_module(gnu_get_libc_version());
        tracer = clew_find_module(&tracer);
    }
    stack->n_frames = stack->n_words = 0;
    stack->is_interpreted = false;
    stack->has_words = true;
    clew_mute_valgrind(true); /* the registers and words that it searches may never have been set */
    if (depth > 1 || clew_is_in_binding(return_address))
        _Unwind_Backtrace(visit_frame, &walk);
    clew_mute_valgrind(false);
    stack->n_frames = walk.n_own_frames;
    stack->n_words = walk.n_own_words;
    if (stack->n_frames == 0)
        stack->frames[stack->n_frames++] = (ClewNativeFrame){return_address};
}

typedef struct {
    uintptr_t address;
    ClewFrameExtent frame;
} Search;

static _Unwind_Reason_Code try_frame(struct _Unwind_Context *context, void *data) {
    Search *search = data;
    uintptr_t start = _Unwind_GetCFA(context);
    if (start > search->address) {
        search->frame.end = search->frame.start ? start : 0;
        return _URC_END_OF_STACK;
    }
    search->frame =
        (ClewFrameExtent){start, 0, _Unwind_GetIP(context),
                          FRAME_REGISTER >= 0 ? _Unwind_GetGR(context, FRAME_REGISTER) : 0};
    return _URC_NO_REASON;
}

ClewFrameExtent clew_find_frame_around(uintptr_t address) {
    Search search = {address};
    _Unwind_Backtrace(try_frame, &search);
    return search.frame;
}
