/* How many more bytes of memory the process could have. Cached files make way, so they count as
 * free. Without a limit, the answer is huge. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* By the machine and the process's cgroups, as the /proc and /sys below `root` have them. */
uint64_t clew_system_headroom(const char *root, bool counts_swap);

/* By `ulimit -v` and `ulimit -d`. */
uint64_t clew_process_headroom(void);
