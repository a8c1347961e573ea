/* Lays out 1,024 ranks, beside plain stress majorization from the same kind of start, and shows
 * that the cost of a move grows with the ranks and not with their square. */
#include "machines.h"
#include "topology/anneal.h"
#include "topology/layout.h"

#include <stdio.h>

enum { N_RANKS = 1024, MAJORIZATION_SWEEPS = 1000 };

static double seconds_since(gint64 start) {
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static ClewAnnealer *start_annealer(const ClewTopology *topology, GRand *rand) {
    ClewAnnealer *annealer = clew_annealer_new(topology->n, rand);
    for (guint32 a = 0; a < topology->n; a++) {
        annealer->x[a] = (float)g_rand_double(rand);
        annealer->y[a] = (float)g_rand_double(rand);
        for (guint32 b = 0; b < topology->n; b++)
            clew_annealer_want(annealer, a, b, clew_topology_distance(topology, a, b) * 1e5);
    }
    return annealer;
}

static void compare(const char *name, guint32 n_nodes, GRand *rand) {
    g_autoptr(ClewTopology) topology = make_machine(n_nodes, N_RANKS / n_nodes, 0, 1);
    gint64 start = g_get_monotonic_time();
    g_autoptr(ClewLayout) layout = clew_layout_run(topology, 1, NULL, NULL, NULL, NULL);
    printf("%-16s annealing    %5.2f s, stress %.4f\n", name, seconds_since(start), layout->stress);
    start = g_get_monotonic_time();
    g_autoptr(ClewAnnealer) peer = start_annealer(topology, rand);
    for (int sweep = 0; sweep < MAJORIZATION_SWEEPS; sweep++)
        clew_annealer_settle(peer);
    printf("%-16s majorization %5.2f s, stress %.4f\n", name, seconds_since(start),
           clew_annealer_stress(peer));
}

int main(void) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    compare("32 nodes of 32", 32, rand);
    compare("1,024 nodes of 1", N_RANKS, rand);
    for (guint32 n = N_RANKS / 4; n <= N_RANKS * 4; n *= 4) {
        g_autoptr(ClewTopology) topology = make_machine(n, 1, CLEW_NONE, 1);
        g_autoptr(ClewAnnealer) annealer = start_annealer(topology, rand);
        gint64 start = g_get_monotonic_time();
        for (int sweep = 0; sweep < 50; sweep++)
            clew_annealer_sweep(annealer, 1);
        printf("a move among %4u ranks: %.2f us\n", n, seconds_since(start) / 50 / n * 1e6);
    }
    return 0;
}
