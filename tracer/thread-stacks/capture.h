/* Takes the stack of every thread, and interrupts no system call to do so.
 *
 * A thread that sleeps in the kernel is unwound from outside, from what /proc tells. One that runs
 * gets a signal from a timer on its own processor time, which the kernel sends only as the thread
 * returns to the program. It then stands still while it is unwound. */
#pragma once

#include "thread-stacks/stack.h"

#include <signal.h>

/* A thread that waits for the capture, and says itself where it is. */
typedef struct {
    pid_t thread; /* or 0 */
    bool has_faulted;
    ClewStackOrigin origin;
} ClewReporter;

/* Adds all but the calling thread to the answer. One that cannot be had in time is left out. */
void clew_capture_threads(const ClewReporter *reporter);

/* For the handler of any signal. Returns whether it was such a timer's. */
bool clew_answer_timer(int number, const siginfo_t *info, const ucontext_t *context);
