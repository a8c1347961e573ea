/* How the run time of the module `access` hands loads and stores to the tracer. It uses only libc.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define CLEW_WATCH_SYMBOL "clew_watch_1"

typedef void ClewTouchFunc(const void *address, size_t size, bool writes,
                           const void *return_address, const char *frame);

/* The tracer fills it in. `touch` comes first, and is called while one of the sets is not NULL. */
typedef struct {
    ClewTouchFunc *touch;
    void *const *sets[3];
} ClewWatch;
