#include "thread-stacks/stack.h"

#include "thread-stacks/scripts.h"
#include "thread-stacks/waiting.h"
#include "unwinding/memory.h"

#include <gnu/libc-version.h>

/* Without a limit on the stack, an endless recursion goes further than is worth following. */
enum { MOST_STEPS = 1 << 21, MOST_SCRIPT_FRAMES = 4096 };

typedef struct {
    pid_t thread;
    const ClewMapping *tracer;
    ClewShownStack *stack;
    size_t n_frames;
    ClewShownFrame outer[CLEW_OUTER_FRAMES]; /* a ring */
    bool has_read_script;
    size_t n_script_frames;
    size_t next_script_frame;
} Walk;

static ClewPythonFrame script_frames[MOST_SCRIPT_FRAMES];

static ClewShownFrame *frame_at(Walk *walk, size_t depth) {
    return depth < CLEW_INNER_FRAMES ? &walk->stack->frames[depth]
                                     : &walk->outer[depth % CLEW_OUTER_FRAMES];
}

static void add(Walk *walk, ClewShownFrame frame) {
    *frame_at(walk, walk->n_frames++) = frame;
}

/* Returns false if none is left for this call of the evaluator. */
static bool add_script_frames(Walk *walk) {
    if (!walk->has_read_script)
        walk->n_script_frames =
            clew_read_script_frames(walk->thread, script_frames, MOST_SCRIPT_FRAMES);
    walk->has_read_script = true;
    size_t first = walk->next_script_frame;
    for (bool has_all = false; !has_all && walk->next_script_frame < walk->n_script_frames;) {
        ClewPythonFrame frame = script_frames[walk->next_script_frame++];
        add(walk, (ClewShownFrame){CLEW_ENTRY_SCRIPT_LINE, .script = frame});
        has_all = frame.is_entry;
    }
    return walk->next_script_frame > first;
}

/* Of the tracer's frames in a row, only the outermost can be an MPI function. Under --yield, no
 * other frame tells which one the program has called. */
static void add_wrapper(Walk *walk, const ClewUnwoundFrame *frame) {
    if (walk->n_frames > 0 && frame_at(walk, walk->n_frames - 1)->kind == CLEW_ENTRY_WRAPPER)
        walk->n_frames--;
    add(walk, (ClewShownFrame){CLEW_ENTRY_WRAPPER, frame->mapping, frame->function + 1});
}

static void visit(Walk *walk, const ClewUnwoundFrame *frame) {
    if (!frame->mapping || !frame->mapping->path || frame->returns_from_signal ||
        frame->starts_thread)
        return;
    if (frame->mapping == walk->tracer)
        add_wrapper(walk, frame);
    else if (!clew_python_is_evaluator(frame->function) || !add_script_frames(walk))
        add(walk, (ClewShownFrame){frame->is_at_instruction ? CLEW_ENTRY_INSTRUCTION
                                                            : CLEW_ENTRY_RETURN_ADDRESS,
                                   frame->mapping, frame->address});
}

/* Returns how many of the frames are left. */
static size_t without_start(Walk *walk) {
    enum { MOST_STARTING_FRAMES = 2 };
    const ClewMapping *c_library = clew_mapping_at((uintptr_t)gnu_get_libc_version);
    size_t n = walk->n_frames;
    while (n > 1 && walk->n_frames - n < MOST_STARTING_FRAMES &&
           frame_at(walk, n - 1)->mapping == c_library)
        n--;
    return n;
}

static void join_ends(Walk *walk, size_t end) {
    ClewShownStack *stack = walk->stack;
    size_t depth = CLEW_INNER_FRAMES;
    stack->n_frames = end < depth ? end : depth;
    if (walk->n_frames > CLEW_INNER_FRAMES + CLEW_OUTER_FRAMES) {
        stack->frames[stack->n_frames++] = (ClewShownFrame){CLEW_ENTRY_FRAMES_LEFT_OUT};
        depth = walk->n_frames - CLEW_OUTER_FRAMES;
    }
    for (; depth < end; depth++)
        stack->frames[stack->n_frames++] = *frame_at(walk, depth);
}

void clew_walk_stack(pid_t thread, const ClewStackOrigin *origin, ClewShownStack *stack) {
    Walk walk = {thread, clew_mapping_at((uintptr_t)clew_walk_stack), stack};
    ClewRegisters registers = origin->registers;
    ClewUnwoundFrame frame;
    bool has_caller = true;
    clew_memory_forget();
    for (int step = 0; has_caller && step < MOST_STEPS; step++) {
        has_caller = clew_unwind_frame(&registers, &frame);
        visit(&walk, &frame);
        if (frame.function == (uintptr_t)clew_wait_on ||
            (origin->callee && frame.function == origin->callee))
            walk.n_frames = 0;
    }
    if (has_caller && walk.n_frames > CLEW_INNER_FRAMES) /* the outer end was not reached */
        join_ends(&walk, CLEW_INNER_FRAMES);
    else
        join_ends(&walk, frame.starts_thread ? without_start(&walk) : walk.n_frames);
}

bool clew_stacks_are_equal(const ClewShownStack *a, const ClewShownStack *b) {
    for (size_t i = 0; a->n_frames == b->n_frames && i < a->n_frames; i++) {
        const ClewShownFrame *one = &a->frames[i];
        const ClewShownFrame *other = &b->frames[i];
        if (one->address != other->address || one->script.code != other->script.code ||
            one->script.instruction != other->script.instruction)
            return false;
    }
    return a->n_frames == b->n_frames;
}
