#include "common/interruption.h"

#include "common/progress-line.h"

#include <signal.h>

static volatile sig_atomic_t caught_signal;

/* A signal handler may not touch a GCancellable, so the work itself passes the news on. */
static void report_and_cancel(const char *stage, double fraction, gpointer cancellable) {
    clew_progress_line_report(stage, fraction, NULL);
    if (caught_signal)
        g_cancellable_cancel(cancellable);
}

ClewProgress clew_interruptible_progress(GCancellable *cancellable) {
    caught_signal = 0;
    return (ClewProgress){cancellable, report_and_cancel, cancellable};
}

static void note_interrupt(int number) {
    caught_signal = number;
}

void clew_catch_interrupts(void) {
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt}, NULL);
}

void clew_end_if_asked(void) {
    if (caught_signal) {
        signal(caught_signal, SIG_DFL);
        raise(caught_signal);
    }
}

/* `timeout` sends its signal twice at once. One that comes later is a user who will not wait. */
static void note_ending(int number) {
    enum { PATIENCE_SECONDS = 2 };
    static time_t first;
    if (!caught_signal)
        first = time(NULL);
    caught_signal = number;
    if (time(NULL) - first >= PATIENCE_SECONDS)
        clew_end_if_asked();
}

void clew_put_off_ending(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (gsize i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = note_ending}, NULL);
    }
}
