#include "running/options.h"

enum { LONGEST_TIMEOUT = G_MAXINT / 1000 };

gboolean clew_launch_options_check(const ClewLaunchOptions *options, const ClewCommand *command) {
    if (!(options->timeout >= 0 && options->timeout <= LONGEST_TIMEOUT)) {
        clew_refuse_usage(command, "--timeout takes 0 to %d seconds", LONGEST_TIMEOUT);
        return FALSE;
    }
    if (options->mpi &&
        !g_strv_contains((const char *[]){"mpich", "openmpi", NULL}, options->mpi)) {
        clew_refuse_usage(command, "--mpi takes mpich or openmpi");
        return FALSE;
    }
    return TRUE;
}
