/* Turns signals into the cancellation of long work. */
#pragma once

#include "base/progress.h"

/* Draws the progress line, and cancels after the next signal that is caught. */
ClewProgress clew_interruptible_progress(GCancellable *cancellable);

/* Catches Ctrl-C, for a program that goes on afterwards. */
void clew_catch_interrupts(void);

/* Catches the signals that ask a program to end, so that its error path can tidy up. It then calls
 * the second, which returns only if there was none. */
void clew_put_off_ending(void);
void clew_end_if_asked(void);
