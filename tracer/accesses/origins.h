/* The buffers of one-sided operations, which are active until a call on their window completes
 * them. Each function takes the lock itself. */
#pragma once

#include "accesses/windows.h"

/* After the call's entry. Returns the transfer if it is to be kept by its request too. */
ClewTransfer *clew_open_origin(const ClewCaller *caller, const ClewRemoteAccess *access);

/* After the leave of a call that completes the operations to that target, or to all for
 * MPI_ANY_SOURCE. After an error it drops all of the window's, unread. Returns `error`. */
int clew_complete_origins(const ClewCaller *caller, int error, MPI_Win window, int target);
