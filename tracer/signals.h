/* Standing between a signal and the program's own action for it. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Does what `action` would have done. Without a handler, that ends the process. */
void clew_pass_signal_on(const struct sigaction *action, int number, siginfo_t *info,
                         void *context);

/* Without a stack of its own, no handler runs after a stack overflow. A handler that calls MPI
 * needs more than most programs provide. */
void clew_provide_signal_stack(bool replaces_smaller);
