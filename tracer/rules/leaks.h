/* Counts the objects that are not yet freed, by the stack that made them. Hold the lock. */
#pragma once

#include "format/rules-format.h"
#include "stacks/caller.h"

typedef struct ClewOrigin ClewOrigin;

/* The place of a call that makes or frees objects of that kind, or NULL without memory. */
ClewOrigin *clew_origin_of(ClewCaller *caller, ClewSubject kind);

/* As an annotation names it. */
uint32_t clew_stack_of_origin(const ClewOrigin *origin);

void clew_count_made(ClewOrigin *origin);
void clew_count_freed(ClewOrigin *origin);

/* Once MPI has ended, and its callbacks have freed what they would. */
void clew_write_leaks(void);
