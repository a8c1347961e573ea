/* Holds a load or a store against the active buffers and the windows. Hold the lock. */
#pragma once

#include "accesses/window-memory.h"

typedef struct {
    uintptr_t low;
    uintptr_t high;
} ClewSpanOfBytes;

typedef struct {
    ClewSpanOfBytes alike;      /* an access within this has the same verdict */
    ClewSide *buffer;           /* that it must not touch, or NULL */
    int64_t before;             /* the bytes of that buffer's data before it */
    const ClewExposure *window; /* that it lies in, or NULL */
} ClewVerdict;

ClewVerdict clew_judge_access(ClewSpanOfBytes bytes, bool writes);
