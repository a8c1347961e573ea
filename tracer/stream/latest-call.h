/* Once tracing has stopped, the stream's state still has each thread's latest call. Hold the lock.
 */
#pragma once

#include "hints.h"
#include "stacks/caller.h"

#define CLEW_NO_COMM UINT32_MAX

CLEW_COLD void clew_latest_enter(const ClewCaller *caller);
CLEW_COLD void clew_latest_leave(ClewLatestStage stage);

/* These add to the call that was just entered. They take numbers as the stream stores them. */
CLEW_COLD void clew_latest_set_envelope(uint32_t comm, int peer, int tag);
CLEW_COLD void clew_latest_add_transfer(int64_t count, int64_t datatype_size);
