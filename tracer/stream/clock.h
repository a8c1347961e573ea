/* Times are ticks of the processor's counter where the kernel trusts it, and else nanoseconds.
 * Clock records tie the ticks to CLOCK_MONOTONIC. */
#pragma once

#include "hints.h"

#include <stdbool.h>
#include <stdint.h>

/* They stand for a few nanoseconds, less than a reading takes, and would only fill the disk. */
enum { CLEW_NOISY_BITS = 3 };

typedef struct {
    bool counts_cycles;
    uint64_t last;
    uint64_t next_sample;
    uint64_t last_moment;
} ClewClock;

extern ClewClock clew_clock __attribute__((visibility("hidden")));

/* Call this well before the first record: the counter's rate is measured from here. */
void clew_clock_start(void);

uint64_t clew_nanoseconds(void);
CLEW_COLD void clew_clock_write_sample(void);

/* Frames, regions and routines have times of their own, so that a reader can skip their records. */
uint8_t *clew_put_moment(uint8_t *out, uint64_t nanoseconds);

static inline uint64_t clew_ticks(void) {
#ifdef __x86_64__
    if (CLEW_USUALLY(clew_clock.counts_cycles))
        return __builtin_ia32_rdtsc() >> CLEW_NOISY_BITS;
#endif
    return clew_nanoseconds();
}

/* The ticks since the last time in the stream. It may write a record. */
static inline uint64_t clew_clock_advance(void) {
    uint64_t now = clew_ticks();
    if (now >= clew_clock.next_sample) {
        clew_clock_write_sample();
        return 0;
    }
    if (CLEW_RARELY(now < clew_clock.last))
        return 0;
    uint64_t elapsed = now - clew_clock.last;
    clew_clock.last = now;
    return elapsed;
}

/* The same, unless that would take a system call or a record. */
static inline bool clew_clock_try_advance(uint64_t *elapsed) {
    if (!clew_clock.counts_cycles)
        return false;
    uint64_t now = clew_ticks();
    if (now >= clew_clock.next_sample || now < clew_clock.last)
        return false;
    *elapsed = now - clew_clock.last;
    clew_clock.last = now;
    return true;
}
