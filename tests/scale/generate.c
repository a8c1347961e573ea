/* generate table|bundle|archive halo|token|alltoall|farm RANKS STEPS PATH */
#include "workloads.h"

#include <stdlib.h>

int main(int argc, char **argv) {
    static const char *const kinds[] = {"halo", "token", "alltoall", "farm"};
    for (guint kind = 0; argc == 6 && kind < G_N_ELEMENTS(kinds); kind++) {
        if (!g_str_equal(argv[2], kinds[kind]))
            continue;
        Workload workload = {kind, (guint)strtoul(argv[3], NULL, 10),
                             (guint)strtoul(argv[4], NULL, 10)};
        (*argv[1] == 't'   ? workload_write_table
         : *argv[1] == 'b' ? workload_write_bundle
                           : workload_write_archive)(workload, argv[5]);
        return 0;
    }
    g_printerr("Usage: generate table|bundle|archive halo|token|alltoall|farm RANKS STEPS PATH\n");
    return 2;
}
