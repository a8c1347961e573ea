/* The memory that this rank has in windows, and its own accesses to it. Hold the lock. */
#pragma once

#include "buffers/transfer.h"
#include "hints.h"

typedef struct {
    MPI_Win window;
    uint32_t number;
    uintptr_t base;
    int64_t size;
    uintptr_t origin; /* from where places count: its base, or 0 in a dynamic window */
    bool is_programs; /* it has to stay the program's until the window is freed */
} ClewExposure;

typedef struct ClewRegion {
    ClewInterval interval; /* first, so that what the set finds is a region */
    ClewExposure exposure;
    ClewTransfer *keeper; /* notices when the memory goes; or NULL */
    struct ClewRegion *next;
} ClewRegion;

extern ClewInterval *clew_regions __attribute__((visibility("hidden")));

void clew_expose(const ClewCaller *caller, const ClewExposure *exposure);

/* The region of the window at that base, or all for NULL. It takes the lock itself. */
void clew_conceal(const ClewCaller *caller, MPI_Win window, const void *base);

void clew_note_regions_of(const ClewSide *side);

/* Within the call that starts its operation. */
static inline void clew_note_buffer_in_window(const ClewSide *side) {
    if (CLEW_RARELY(clew_regions) && side->interval.buffer.layout)
        clew_note_regions_of(side);
}
