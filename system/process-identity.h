/* Tells whether a process lives, even after its id has been given to another. */
#pragma once

#include <stdint.h>

/* Equal for processes that see each other under /proc, by the same ids and times: those of one boot
 * and one set of namespaces. It is 0 where /proc does not show the caller's own processes. */
uint64_t clew_process_space(void);

/* When a process of this space started, in the kernel's ticks plus 1. It is 0 if the process has
 * ended or is hidden. */
uint64_t clew_process_start(int pid);
