/* Asking about a bad handle raises an error on MPI_COMM_WORLD. Between these two calls it is only
 * returned, so that the program meets its fault in its own call, as it would untraced. */
#pragma once

#include "mpi/calls.h"

static inline MPI_Errhandler clew_hush_errors(void) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    /* Another thread's error must not find the handler changed. */
    if (clew_tracer.has_world && !clew_tracer.is_concurrent) {
        PMPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
        PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    }
    return handler;
}

static inline void clew_restore_errors(MPI_Errhandler handler) {
    if (handler == MPI_ERRHANDLER_NULL)
        return;
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    PMPI_Errhandler_free(&handler);
}
