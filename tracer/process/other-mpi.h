/* Handles differ between MPICH and Open MPI, so the wrappers of one would crash the other. */
#pragma once

/* Before main(): if the program has the other MPI, starts it anew with that MPI's tracer, or with
 * none and a message. */
void clew_leave_other_mpi(char **argv);

/* For an MPI that was loaded too late for that: ends the process with a message. */
void clew_refuse_other_mpi(void);
