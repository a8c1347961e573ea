/* Whether tracing has begun. */
#pragma once

#include "mpi/own-threads.h"
#include "stacks/caller.h"

/* From the entry into MPI_Init or MPI_Session_init on, whether or not there is a stream. */
bool clew_has_started(void);

/* For a call before that, which MPI will most likely not survive: begins the stream as the rank
 * that the launcher names. Without one it is a lone rank, unless the call `may_survive`. */
void clew_start_early(const ClewCaller *caller, bool may_survive);

/* Around whichever call starts MPI, and whichever ends it. The two that get `error` return it. */
void clew_begin_start(void);
int clew_start_world(ClewCaller *caller, int error, const ClewThreadIds *before);
void clew_enter_finalize(ClewCaller *caller);
int clew_leave_finalize(int error);
