/* Points the modules' calls of free() and its like at hooks, which pass them on to whichever
 * allocator the process has. Nothing is interposed, so nothing runs before the tracer is ready. */
#pragma once

#include "hints.h"
#include "stacks/callers.h"

/* Call this once there are settings, and without the lock: it waits for the loader's. */
void clew_find_allocator(void);

extern uint32_t clew_n_callers_followed __attribute__((visibility("hidden")));

void clew_hook_new_modules(void);

/* With the lock held, when a buffer becomes active. A new module brings new stacks with it. */
static inline void clew_follow_modules(void) {
    if (CLEW_RARELY(clew_n_callers_followed != clew_count_callers()))
        clew_hook_new_modules();
}
