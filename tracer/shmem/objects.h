/* What OpenSHMEM has in place of MPI's objects. The handles are made up, and only for the tracer's
 * own tables. Each function takes the lock itself. */
#pragma once

#include "mpi/calls.h"

#include <stddef.h>

#define CLEW_SYMMETRIC_WINDOW ((MPI_Win)&clew_symmetric_handle)
extern char clew_symmetric_handle;

/* After the leaves of the calls that start OpenSHMEM and that allocate, and before any that frees.
 * NULL conceals all. */
void clew_expose_static_data(const ClewCaller *caller);
void clew_expose_allocation(const ClewCaller *caller, const void *base, size_t size);
void clew_conceal_allocation(const ClewCaller *caller, const void *base);

/* Its place in the window, which is the same on all ranks though its address is not. */
MPI_Aint clew_symmetric_place(const volatile void *address);

typedef struct {
    int start;
    int log_stride;
    int size;
} ClewActiveSet;

MPI_Comm clew_comm_of_set(ClewActiveSet set);
MPI_Comm clew_comm_of_all(void);
MPI_Win clew_window_of_lock(const volatile void *lock);

/* So many of an element together, and then the distance to the next in units of that. */
MPI_Datatype clew_spaced_type(MPI_Datatype element, int count, ptrdiff_t stride);
