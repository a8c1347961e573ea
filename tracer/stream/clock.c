#include "stream/clock.h"

#include "small-file.h"
#include "stream/writer.h"

#include <string.h>
#include <time.h>

enum { LONGEST_INTERVAL = 1 << 25, SAMPLE_TRIES = 3 };

typedef struct {
    uint64_t ticks;
    uint64_t nanoseconds;
} Sample;

ClewClock clew_clock;
static Sample first;

uint64_t clew_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

uint8_t *clew_put_moment(uint8_t *out, uint64_t nanoseconds) {
    out = clew_put_signed(out, (int64_t)(nanoseconds - clew_clock.last_moment));
    clew_clock.last_moment = nanoseconds;
    return out;
}

/* The tightest of a few tries, since the process may lose its core within one. */
static Sample take_sample(void) {
    Sample best = {0};
    uint64_t best_spread = UINT64_MAX;
    for (int i = 0; i < SAMPLE_TRIES; i++) {
        uint64_t before = clew_ticks();
        uint64_t nanoseconds = clew_nanoseconds();
        uint64_t spread = clew_ticks() - before;
        if (spread <= best_spread) {
            best = (Sample){before + spread / 2, nanoseconds};
            best_spread = spread;
        }
    }
    return best;
}

void clew_clock_start(void) {
    if (first.nanoseconds)
        return;
    char source[16];
    clew_read_small_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                         sizeof source);
    clew_clock.counts_cycles = strcmp(source, "tsc\n") == 0;
    first = take_sample();
}

/* A rate is never used for longer than it was measured, which bounds the error of any time. */
void clew_clock_write_sample(void) {
    Sample now = take_sample();
    uint64_t measured = now.ticks > first.ticks ? now.ticks - first.ticks : 1;
    double rate = (double)(now.nanoseconds - first.nanoseconds) / (double)measured;
    clew_clock.last = now.ticks;
    clew_clock.next_sample =
        now.ticks + (measured < LONGEST_INTERVAL ? measured : LONGEST_INTERVAL);
    uint8_t *out = clew_writer_begin(2 * CLEW_NUMBER_BYTES);
    if (out)
        clew_writer_finish(CLEW_RECORD_CLOCK,
                           clew_put(clew_put(out, now.nanoseconds),
                                    (uint64_t)(rate * (double)(1ULL << CLEW_RATE_BITS))));
}
