#include "running/options.h"

#include "formats/storage/invocation.h"

enum { LONGEST_TIMEOUT = G_MAXINT / 1000 };

/* Negative for what is no time. */
static double parse_seconds(const char *text) {
    static const struct {
        const char *unit;
        int seconds;
    } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}};
    char *rest;
    double number = g_ascii_strtod(text, &rest);
    for (gsize i = 0; rest > text && i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(rest, units[i].unit))
            return number * units[i].seconds;
    return -1;
}

void clew_launch_options_clear(ClewLaunchOptions *options) {
    g_free(options->timeout_text);
    g_free(options->mpi);
}

gboolean clew_launch_options_check(ClewLaunchOptions *options, const ClewCommand *command) {
    if (options->timeout_text)
        options->timeout = parse_seconds(options->timeout_text);
    if (!(options->timeout >= 0 && options->timeout <= LONGEST_TIMEOUT)) {
        clew_refuse_usage(command, "--timeout takes 0 to %d seconds, as in 90, 5m or 2h",
                          LONGEST_TIMEOUT);
        return FALSE;
    }
    if (options->mpi && !clew_is_mpi_name(options->mpi)) {
        clew_refuse_usage(command, "--mpi takes mpich or openmpi");
        return FALSE;
    }
    return TRUE;
}

char **clew_set_command_aside(int *argc, char **argv) {
    for (int i = 1; i < *argc; i++) {
        if (g_str_equal(argv[i], "--")) {
            *argc = i;
            return argv + i + 1;
        }
    }
    return NULL;
}
