/* Whether tracing has begun. */
#pragma once

#include "stacks/caller.h"

/* From the entry into MPI_Init or MPI_Session_init on, whether or not there is a stream. */
bool clew_has_started(void);

/* For a call before that, which MPI will most likely not survive: begins the stream as the rank
 * that the launcher names. Without one it is a lone rank, unless the call `may_survive`. */
void clew_start_early(const ClewCaller *caller, bool may_survive);
