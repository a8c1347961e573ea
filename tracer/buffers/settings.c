#include "buffers/settings.h"

#include "accesses/touches.h"
#include "process/valgrind.h"
#include "stream/clock.h"

#include <stdlib.h>

/* Slow work may take so many nanoseconds, and one part in so many of the run. */
enum { ALLOWANCE = 200 * 1000 * 1000, SHARE = 100 };

ClewBufferSettings clew_buffer_settings;
static uint64_t started;
static uint64_t spent;

void clew_choose_buffer_settings(void) {
    clew_buffer_settings = (ClewBufferSettings){
        .is_on = !getenv("CLEW_LIGHT"),
        .reads = !clew_is_under_valgrind(),
        .has_values = getenv("CLEW_VALUES"),
    };
    started = clew_nanoseconds();
    if (clew_buffer_settings.is_on)
        clew_watch_touches();
}

uint64_t clew_begin_slow_work(void) {
    uint64_t now = clew_nanoseconds();
    return spent <= ALLOWANCE + (now - started) / SHARE ? now : 0;
}

void clew_end_slow_work(uint64_t began) {
    spent += clew_nanoseconds() - began;
}
