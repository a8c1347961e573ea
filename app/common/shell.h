/* How a command ended, as a shell would show it. */
#pragma once

/* A process that a signal ended has this status plus the signal's number. */
enum { CLEW_SIGNAL_STATUS = 128 };

int clew_shell_status(int wait_status);
