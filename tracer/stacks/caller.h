/* What a wrapper knows of the call that it is in. */
#pragma once

#include "format/functions.h"

typedef struct {
    const char *name; /* the function's, or that of its large-count form */
    const ClewFunction *function;
} ClewCallType;

typedef struct {
    const ClewCallType *type;
    const void *return_address;
    const char *frame;                  /* where the caller's stack pointer was */
    const struct ClewKnownStack *stack; /* NULL unless the call's entry has recognised it */
} ClewCaller;

/* Makes a wrapper put its caller's frame pointer on the stack, where unwind.c looks for it. */
#define CLEW_SAVE_FRAME_POINTER() __asm__("" : : "r"(__builtin_frame_address(0)))
