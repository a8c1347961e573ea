#include "common/progress-line.h"

#include "common/terminal.h"

#include <stdio.h>
#include <unistd.h>

enum {
    PATIENCE = 500 * G_TIME_SPAN_MILLISECOND,
    PACE = 100 * G_TIME_SPAN_MILLISECOND,
    BAR_WIDTH = 30
};

/* There is one terminal, and reports come one at a time. */
static gint64 next_drawing;
static gboolean is_shown;

const ClewProgress clew_progress_line = {.report = clew_progress_line_report};

static gboolean has_terminal(void) {
    return isatty(STDERR_FILENO) && tcgetpgrp(STDERR_FILENO) == getpgrp() &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void clew_progress_line_report(const char *stage, double fraction, gpointer unused G_GNUC_UNUSED) {
    static const char done[BAR_WIDTH + 1] = "##############################";
    gint64 now = g_get_monotonic_time();
    next_drawing = next_drawing ? next_drawing : now + PATIENCE;
    if (now < next_drawing)
        return;
    next_drawing = now + PACE;
    if (!has_terminal())
        return;
    is_shown = TRUE;
    clew_terminal_control(stderr, "\r");
    if (fraction < 0)
        fprintf(stderr, "%s...", stage);
    else
        fprintf(stderr, "%s [%-*.*s] %2.0f%%", stage, BAR_WIDTH,
                (int)(MIN(fraction, 1) * BAR_WIDTH), done, 100 * fraction);
    clew_terminal_control(stderr, "\033[K");
}

void clew_progress_line_clear(void) {
    if (is_shown)
        clew_terminal_control(stderr, "\r\033[K");
    is_shown = FALSE;
    next_drawing = 0;
}
