/* Writes the frames of stacks, each once for each chain of callers that reaches it. */
#pragma once

#include "stacks/unwind.h"

/* Returns the number + 1 of the innermost frame. Python's frames take the evaluator's place. */
uint32_t clew_define_callers(const ClewUnwound *stack);
uint32_t clew_count_callers(void);

/* Tells apart the places at which this thread's Python code can be. */
uint64_t clew_digest_python_frames(void);
