/* The harness for latency matrices and measurements. */
#include "harness.h"
#include "support.h"

#include "topology/summary.h"

#include <math.h>

/* Annealing takes as long as a thousand readings. */
enum { MOST_RANKS_TO_LAY_OUT = 4 };

static void check_distances(const ClewTopology *topology) {
    for (guint32 a = 0; a < topology->n; a++) {
        g_assert_cmpuint(topology->nodes[a], <, topology->n_nodes);
        for (guint32 b = 0; b < a; b++) {
            double distance = clew_topology_distance(topology, a, b);
            if (isnan(distance))
                continue;
            g_assert_true(isfinite(distance) && distance >= 0 && distance <= topology->longest);
            g_assert_cmpfloat(distance, ==, clew_topology_distance(topology, b, a));
        }
    }
}

static void exercise_topology(const ClewTopology *topology) {
    check_distances(topology);
    g_autoptr(ClewSlowness) slowness = clew_slowness_find(topology);
    g_autoptr(GString) text = g_string_new(NULL);
    clew_slowness_append(text, slowness, topology);
    if (topology->n > MOST_RANKS_TO_LAY_OUT)
        return;
    g_autoptr(ClewLayout) layout = clew_layout_run(topology, 1, NULL, NULL, NULL, NULL);
    for (guint32 rank = 0; rank < topology->n; rank++)
        g_assert_true(isfinite(layout->places[rank].x) && isfinite(layout->places[rank].y));
    g_free(clew_layout_text(layout, slowness));
    json_object_put(clew_layout_json(layout, slowness));
}

void feed_matrix(const guint8 *bytes, gsize size) {
    test_write_bytes("matrix", bytes, size);
    for (ClewMetric metric = CLEW_BY_LATENCY; metric <= CLEW_BY_BANDWIDTH; metric++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(ClewTopology) topology = clew_topology_open("matrix", metric, NULL, &error);
        if (is_accepted(topology, error))
            exercise_topology(topology);
    }
}
