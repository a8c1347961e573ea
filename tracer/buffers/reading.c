#include "buffers/reading.h"

#include "buffers/address-space.h"
#include "buffers/settings.h"
#include "mpi/calls.h"
#include "process/signals.h"
#include "stream/clock.h"

#include <fenv.h>

enum { SHORTEST_FOR_VECTORS = 256, LARGE = 16 << 10 };

typedef void Summarise(void *reading);

static Summarise *choose_instructions(int64_t size) {
#ifdef __x86_64__
    if (size >= SHORTEST_FOR_VECTORS && __builtin_cpu_supports("avx512f"))
        return clew_summarise_with_avx512;
    if (size >= SHORTEST_FOR_VECTORS && __builtin_cpu_supports("avx2"))
        return clew_summarise_with_avx2;
#endif
    (void)size;
    return clew_summarise_plainly;
}

static bool summarise(ClewReading *reading) {
    return clew_try_reading(choose_instructions(reading->size), reading, reading->buffer->low,
                            reading->buffer->high);
}

/* Arithmetic would raise the program's flags, or spring its traps. */
CLEW_APART static bool summarise_with_values(ClewReading *reading) {
    fenv_t programs;
    fegetenv(&programs);
    fesetenv(FE_DFL_ENV);
    bool is_read = summarise(reading);
    fesetenv(&programs);
    return is_read;
}

static bool read_data(ClewReading *reading) {
    return CLEW_RARELY(reading->depth == CLEW_WITH_VALUES) ? summarise_with_values(reading)
                                                           : summarise(reading);
}

CLEW_APART static bool read_large(ClewReading *reading, bool unlocks, uint64_t *overhead) {
    uint64_t began = clew_ticks();
    if (unlocks)
        clew_release_lock();
    bool is_read = read_data(reading);
    if (unlocks)
        clew_take_lock();
    *overhead += clew_ticks() - began;
    return is_read;
}

bool clew_read_buffer(ClewReading *reading, bool may_unlock, uint64_t *overhead) {
    if (CLEW_RARELY(!clew_buffer_settings.reads ||
                    clew_find_reach(reading->buffer, reading->size).access != CLEW_ACCESS_READABLE))
        return false;
    bool is_read = CLEW_RARELY(reading->size >= LARGE)
                       ? read_large(reading, may_unlock && clew_tracer.is_concurrent, overhead)
                       : read_data(reading);
    if (CLEW_RARELY(!is_read))
        clew_forget_address_space();
    return is_read;
}
