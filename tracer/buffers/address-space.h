/* Which of the process's memory may be read, as the kernel last listed it. Hold the lock. */
#pragma once

#include "buffers/layout.h"

typedef enum {
    CLEW_ACCESS_READABLE,
    CLEW_ACCESS_CLOSED, /* a device's or protected, and a read could fault or move pages; or unknown
                         */
    CLEW_ACCESS_UNMAPPED,
} ClewMemoryAccess;

typedef struct {
    ClewMemoryAccess access;
    int64_t n_readable; /* bytes of data before the first that is not */
} ClewReach;

/* Of a buffer's first `size` bytes. Memory that was readable may have gone since. */
ClewReach clew_find_reach(const ClewBuffer *buffer, int64_t size);

/* After a fault. */
void clew_forget_address_space(void);
