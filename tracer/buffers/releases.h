/* Notices when the program gives up memory that holds an active buffer. */
#pragma once

#include "format/stream-format.h"
#include "hints.h"
#include "stacks/caller.h"

#include <stddef.h>

/* Whether any active buffer may start at or after the address. Any thread may ask, without the
 * lock.
 */
bool clew_may_hold_buffer(uintptr_t start);

/* Before the memory goes, on any thread and without the lock. */
void clew_note_release(const ClewCaller *caller, ClewRelease release, uintptr_t start, size_t size);

/* Whether a thread that may not write to the stream has left a release to be recorded. */
extern bool clew_has_release __attribute__((visibility("hidden")));

/* With the lock held, before a wait and before a buffer ceases to be active. */
void clew_record_release(void);

static inline void clew_collect_release(void) {
    if (CLEW_RARELY(__atomic_load_n(&clew_has_release, __ATOMIC_ACQUIRE)))
        clew_record_release();
}
