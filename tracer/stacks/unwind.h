/* Unwinds the stack of a call, and finds the words on it by which it can be known again. */
#pragma once

#include "stacks/caller.h"

#include <stddef.h>

enum {
    CLEW_DEEPEST_STACK = 256, /* a deeper one loses its outermost frames */
    CLEW_MOST_STACK_WORDS = 4 * CLEW_DEEPEST_STACK,
};

typedef struct {
    const uintptr_t *slot;
    uintptr_t value;
} ClewStackWord;

typedef struct {
    uintptr_t return_address;
    bool is_evaluator; /* it runs Python code */
} ClewNativeFrame;

typedef struct {
    /* At least one, innermost first. They start above MPI's language bindings, and end before the
     * C library's start of the program or thread. */
    ClewNativeFrame frames[CLEW_DEEPEST_STACK];
    size_t n_frames;
    bool is_interpreted;
    /* A later call from the same address and stack pointer has the same frames if these hold. Each
     * word lies within that call's stack too, provided that those before it hold. */
    ClewStackWord words[CLEW_MOST_STACK_WORDS];
    size_t n_words;
    bool has_words; /* all were found */
} ClewUnwound;

/* Stops after `depth` frames. It takes microseconds. */
void clew_unwind(const ClewCaller *caller, size_t depth, ClewUnwound *stack);

typedef struct {
    uintptr_t start;
    uintptr_t end;            /* 0 if there is no such frame */
    uintptr_t return_address; /* of the call that it is in */
    uintptr_t frame_pointer;  /* or whatever else that register holds */
} ClewFrameExtent;

/* Among this thread's frames. It takes microseconds. */
ClewFrameExtent clew_find_frame_around(uintptr_t address);
