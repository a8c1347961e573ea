#include "signals.h"

#include <stddef.h>

enum { SIGNAL_STACK_BYTES = 1 << 20 };

void clew_pass_signal_on(const struct sigaction *action, int number, siginfo_t *info,
                         void *context) {
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
        sigaction(number, action, NULL);
        raise(number);
    } else if (action->sa_flags & SA_SIGINFO) {
        action->sa_sigaction(number, info, context);
    } else {
        action->sa_handler(number);
    }
}

void clew_provide_signal_stack(bool replaces_smaller) {
    static char room[SIGNAL_STACK_BYTES];
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 &&
        (stack.ss_flags & SS_DISABLE || (replaces_smaller && stack.ss_size < sizeof room)))
        sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
}
