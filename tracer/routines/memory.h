/* How much memory the process uses, and how much more it could have, in bytes. */
#pragma once

#include <stdint.h>

uint64_t clew_heap_in_use(void);

/* The least of what the process's limits, its cgroups and the machine leave. */
uint64_t clew_headroom(uint64_t now);
