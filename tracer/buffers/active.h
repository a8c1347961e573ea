/* The buffers of the operations that have a request and have not completed. Hold the lock. */
#pragma once

#include "buffers/transfer.h"

/* Outgoing ones, and incoming ones. */
extern ClewInterval *clew_active_buffers[2] __attribute__((visibility("hidden")));

/* Within the call that starts it. The transfer has to stay where it is. */
void clew_activate(ClewTransfer *transfer, const ClewCaller *caller);
void clew_deactivate(ClewTransfer *transfer);

/* Records the bytes that a transfer which is not yet active shares with itself or those that are.
 */
void clew_check_overlaps(ClewTransfer *transfer);

/* Records the buffers whose frames are gone: of one transfer, or of the latest few. The second
 * comes before a wait, in which such a buffer may well crash the rank. */
void clew_check_frames_of(ClewTransfer *transfer, const ClewCaller *caller);
void clew_check_frames(const ClewCaller *caller);
