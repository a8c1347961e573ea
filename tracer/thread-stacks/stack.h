/* The frames of one thread that are worth showing: none of the tracer's but an MPI function, none
 * of the C library's start, Python's in place of its evaluator, and only the two ends of a very
 * deep stack. */
#pragma once

#include "format/thread-stacks-format.h"
#include "python/frames.h"
#include "unwinding/unwinder.h"

#include <sys/types.h>

enum { CLEW_INNER_FRAMES = 192, CLEW_OUTER_FRAMES = 64 };

typedef struct {
    ClewRegisters registers;
    uintptr_t callee; /* if not 0, the stack begins at the caller of this function */
} ClewStackOrigin;

typedef struct {
    ClewAnswerEntry kind;
    const ClewMapping *mapping;
    uintptr_t address;
    ClewPythonFrame script;
} ClewShownFrame;

typedef struct {
    size_t n_frames;
    ClewShownFrame frames[CLEW_INNER_FRAMES + 1 + CLEW_OUTER_FRAMES]; /* innermost first */
} ClewShownStack;

/* Unwinding has to have begun. */
void clew_walk_stack(pid_t thread, const ClewStackOrigin *origin, ClewShownStack *stack);

bool clew_stacks_are_equal(const ClewShownStack *a, const ClewShownStack *b);
