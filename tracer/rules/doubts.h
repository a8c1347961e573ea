/* Reasons why what the tracer has seen may not be all. Each takes microseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* False if some module can make, commit, complete or free handles past the wrappers. */
bool clew_sees_all_handles(void);

/* Whether the address is in MPI itself, and not in one of its bindings. */
bool clew_is_in_mpi(uintptr_t address);

/* Whether this thread is in a callback, or MPI calls itself. */
bool clew_is_called_by_mpi(void);
