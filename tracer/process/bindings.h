/* MPI's Fortran and C++ libraries, which convert their arguments and call the C functions. */
#pragma once

#include "process/imports.h"

/* Where such a library calls PMPI_Name, which would go unseen, makes it call the tracer's
 * MPI_Name. That way one set of wrappers serves mpif.h, `use mpi` and `use mpi_f08`. The
 * dispatcher calls it when it has loaded the tracer. */
__attribute__((visibility("default"))) void clew_redirect_bindings(void);

/* Whether the program or any loaded library calls a function of that name. */
bool clew_is_imported(const char *name);

bool clew_is_in_binding(uintptr_t address);

/* Given a return address on this thread's stack, the nearest that is not in such a library. */
const void *clew_address_above_bindings(const void *return_address);
