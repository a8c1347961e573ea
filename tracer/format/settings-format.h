/* What the compiler wrappers leave in a program or library for the tracer. It uses only libc. */
#pragma once

#include <stdint.h>

#define CLEW_SETTINGS_SECTION ".clew.settings"

/* Streams store these too, so add only at the end. */
enum {
    CLEW_MODULE_TRACE = 1 << 0,
    CLEW_MODULE_PROFILE = 1 << 1,
    CLEW_MODULE_CALLPATH = 1 << 2,
    CLEW_MODULE_PHASE = 1 << 3,
    CLEW_MODULE_DEPTH = 1 << 4,
    CLEW_MODULE_MEMORY = 1 << 5,
    CLEW_MODULE_HEADROOM = 1 << 6,
    CLEW_MODULE_ACCESS = 1 << 7,
    CLEW_MODULE_OPENMP = 1 << 8,
    /* With any of these, routines are counted and timed. */
    CLEW_MODULES_TIMING = CLEW_MODULE_TRACE | CLEW_MODULE_PROFILE | CLEW_MODULE_CALLPATH |
                          CLEW_MODULE_PHASE | CLEW_MODULE_MEMORY | CLEW_MODULE_HEADROOM |
                          CLEW_MODULE_OPENMP,
    /* With any of these, a routine is kept apart by its callers. */
    CLEW_MODULES_PATHS = CLEW_MODULE_TRACE | CLEW_MODULE_CALLPATH | CLEW_MODULE_OPENMP,
};

/* The section starts with this, in the machine's byte order. The addresses of the routines that
 * are left out follow, ascending, in 64 bits each. */
typedef struct {
    uint32_t modules;
    uint32_t depth;
    uint64_t n_excluded;
} ClewSettings;
