/* How much the tracer does about buffers, and how much time it may spend on what is slow. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_on; /* not under --light */
    bool reads; /* not under valgrind, which would report the tracer's use of unset bytes */
    bool has_values;
} ClewBufferSettings;

extern ClewBufferSettings clew_buffer_settings __attribute__((visibility("hidden")));

/* Call this once there is a stream, and the tracer's signal handlers are in place. */
void clew_choose_buffer_settings(void);

/* With the lock held. Returns the time, to be given to the second; or 0 once such work has taken
 * more than its share of the run. */
uint64_t clew_begin_slow_work(void);
void clew_end_slow_work(uint64_t began);
