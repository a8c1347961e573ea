/* The routines that one thread is in, and the counting and timing of their calls. */
#pragma once

#include "routines/contexts.h"

typedef struct {
    ClewSettings settings;
    bool throttles;
} ClewMeasuring;

extern ClewMeasuring clew_measuring __attribute__((visibility("hidden")));

typedef struct ClewCallStack ClewCallStack;

/* These three need the lock. The first returns NULL for lack of memory. */
ClewCallStack *clew_stack_new(void);
void clew_set_phase(const char *name);
/* For the routines that were entered before there was a stream. */
void clew_stack_write_entries(ClewCallStack *stack);

/* Leaves the routines that it is still in. */
void clew_stack_free(ClewCallStack *stack);

void clew_stack_enter(ClewCallStack *stack, const void *function);
void clew_stack_leave(ClewCallStack *stack, const void *function);

/* Moves the routines that it is in to the latest phase. */
void clew_stack_follow_phase(ClewCallStack *stack);
