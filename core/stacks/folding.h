/* Leaves out of a stack what differs between ranks that are in the same place of the program. */
#pragma once

#include "stacks/sample.h"

/* Each run of the runtime's frames becomes the MPI function that the program called, or at the top
 * the function that it did call. A thread that faulted keeps its top. A thread that only runs the
 * runtime is dropped, unless it is the main one. To fold twice changes nothing. */
ClewStackSample *clew_stack_sample_fold(const ClewStackSample *sample);

/* MPI_Barrier for any binding's name of it, such as pmpi_barrier_f08_; else 0. */
ClewQuark clew_frame_mpi_function(const ClewStackFrame *frame);

/* Its function, or else its place. */
const char *clew_frame_title(const ClewStackFrame *frame);

/* The stacks that lead to one, outermost first. It is the last. */
GArray *clew_stack_path(const ClewStacks *stacks, ClewStack stack);
