/* A run of `clew explore` is recorded and guided at once. The tracer then makes the program's calls
 * through the replay's library, so the trace has the arguments that the program gave and the
 * outcomes that the plan forced. */
#pragma once

#include <mpi.h>

/* Does nothing outside such a run. Call it before MPI starts. */
void clew_accept_guidance(void);

/* PMPI_Request_get_status for the tracer's own use, which no plan is to see. */
int clew_inspect_request(MPI_Request request, int *done, MPI_Status *status);
