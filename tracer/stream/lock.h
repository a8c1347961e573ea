/* Keeps threads from writing to the stream at once.
 *
 * Most programs that ask for threads make nearly all their calls on one. An atomic instruction
 * costs as much as a whole record, so the lock is biased: a thread that has taken it often enough
 * in a row takes it with plain stores, and another that wants it has the kernel order those.
 * It is recursive, because an error handler of the program may run while the tracer asks MPI. */
#pragma once

#include "hints.h"

#include <stdbool.h>
#include <stdint.h>

/* It outlives its thread, since the bias may. */
typedef struct {
    bool is_inside;
} __attribute__((aligned(64))) ClewBias;

typedef struct {
    uint32_t depth; /* above 0 from when the thread asks for the lock until it has let go */
    bool is_biased; /* it holds the lock by its bias */
    ClewBias *bias; /* NULL until it has earned one */
} ClewLockHolder;

extern __thread ClewLockHolder clew_lock_holder
    __attribute__((visibility("hidden"), tls_model("initial-exec")));

/* That of the favoured thread, or NULL. */
extern ClewBias *clew_favoured __attribute__((visibility("hidden")));

/* Until this is called, no thread is favoured. */
void clew_allow_bias(void);

void clew_take_lock(void);
void clew_release_lock(void);

static inline void clew_set_lock_depth(uint32_t depth) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    clew_lock_holder.depth = depth;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void clew_release_biased_lock(void) {
    __atomic_store_n(&clew_lock_holder.bias->is_inside, false, __ATOMIC_RELEASE);
    clew_set_lock_depth(0);
}

/* Fails unless this thread is favoured and does not hold the lock yet. It calls no function. */
static inline bool clew_try_biased_lock(void) {
    ClewBias *own = clew_lock_holder.bias;
    if (CLEW_RARELY(!own || clew_lock_holder.depth))
        return false;
    clew_set_lock_depth(1);
    __atomic_store_n(&own->is_inside, true, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (CLEW_USUALLY(__atomic_load_n(&clew_favoured, __ATOMIC_RELAXED) == own))
        return true;
    clew_release_biased_lock();
    return false;
}
