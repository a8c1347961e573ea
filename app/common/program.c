#include "common/program.h"

#include "common/progress-line.h"
#include "common/terminal.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

static void (*end_for_lack_of_memory)(const char *message);

/* GLib gives up on the first allocation that fails, in words meant for programmers. */
static void explain_fatal_error(const char *domain, GLogLevelFlags level, const char *message,
                                gpointer data) {
    if (!strstr(message, "failed to allocate")) {
        g_log_default_handler(domain, level, message, data);
        return;
    }
    clew_progress_line_clear();
    fflush(stdout);
    end_for_lack_of_memory(
        "clew: out of memory: the trace, or what was asked of it, is too big for "
        "this machine or for the limits of this process\n");
}

void clew_begin_program(void (*give_up)(const char *message)) {
    /* Only the character set: numbers and messages are the same everywhere. */
    setlocale(LC_CTYPE, "");
    clew_terminal_guard();
    end_for_lack_of_memory = give_up;
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, explain_fatal_error, NULL);
}
