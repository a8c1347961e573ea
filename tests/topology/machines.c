#include "machines.h"

ClewTopology *make_machine(guint32 n_nodes, guint32 ranks_a_node, guint32 slow_node, guint32 seed) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    ClewTopology *topology = clew_topology_new("machine", n_nodes * ranks_a_node, "matrix", NULL);
    for (guint32 a = 0; a < topology->n; a++) {
        for (guint32 b = 0; b < topology->n; b++) {
            double between = a % n_nodes == slow_node || b % n_nodes == slow_node ? 30e-6 : 10e-6;
            clew_topology_set(topology, CLEW_BY_LATENCY, a, b,
                              (a % n_nodes == b % n_nodes ? 1e-6 : between) *
                                  g_rand_double_range(rand, 0.9, 1.1));
        }
    }
    clew_topology_finish(topology, "machine", NULL);
    return topology;
}
