#include "topology/topology.h"

#include "base/error.h"

/* Distances within nodes are at least this many times shorter than those between them. */
#define NODE_GAP 2.0

ClewTopology *clew_topology_new(const char *path, gsize n, const char *origin, GError **error) {
    if (n < 2 || n > CLEW_MAX_TOPOLOGY_RANKS) {
        clew_fail(error, CLEW_ERROR_LIMIT,
                  "%s: a map takes from 2 to %d ranks, and this has %" G_GSIZE_FORMAT, path,
                  CLEW_MAX_TOPOLOGY_RANKS, n);
        return NULL;
    }
    ClewTopology *topology = g_atomic_rc_box_new0(ClewTopology);
    *topology = (ClewTopology){(guint32)n,
                               origin,
                               "",
                               g_new(ClewQuark, n),
                               g_new0(ClewQuark, n),
                               g_new(guint32, n),
                               0,
                               g_new(double, n *n)};
    for (guint32 rank = 0; rank < n; rank++) {
        g_autofree char *name = g_strdup_printf("%u", rank);
        topology->names[rank] = clew_intern(name);
        topology->nodes[rank] = CLEW_NONE;
    }
    for (gsize i = 0; i < n * n; i++)
        topology->distances[i] = NAN;
    return topology;
}

ClewTopology *clew_topology_ref(const ClewTopology *topology) {
    return g_atomic_rc_box_acquire((ClewTopology *)topology);
}

static void clear_topology(gpointer data) {
    ClewTopology *topology = data;
    g_free(topology->names);
    g_free(topology->hosts);
    g_free(topology->nodes);
    g_free(topology->distances);
}

void clew_topology_unref(ClewTopology *topology) {
    g_atomic_rc_box_release_full(topology, clear_topology);
}

void clew_topology_set(ClewTopology *topology, ClewMetric metric, guint32 from, guint32 to,
                       double value) {
    double distance = metric == CLEW_BY_BANDWIDTH ? 1 / value : value;
    if (from != to && isfinite(distance))
        topology->distances[(gsize)from * topology->n + to] = distance;
}

static void average_directions(ClewTopology *topology, guint32 a, guint32 b) {
    double *there = &topology->distances[(gsize)a * topology->n + b];
    double *back = &topology->distances[(gsize)b * topology->n + a];
    double mean = isnan(*there) || isnan(*back) ? fmax(*there, *back) : *there / 2 + *back / 2;
    topology->n_missing += isnan(mean) != 0;
    if (fabs(*there - *back) > 0) {
        topology->n_asymmetric++;
        topology->worst_asymmetry = fmax(topology->worst_asymmetry, fabs(*there - *back) / mean);
    }
    topology->longest = fmax(topology->longest, mean);
    *there = *back = mean;
}

/* Prim's order: each rank joins at its distance to the nearest of those before it. Ranks that are
 * linked by steps below any length then stand together. */
static void order_by_nearness(const ClewTopology *topology, guint32 *order, double *steps) {
    for (guint32 i = 0; i < topology->n; i++) {
        order[i] = i;
        steps[i] = INFINITY;
    }
    for (guint32 done = 1; done < topology->n; done++) {
        guint32 nearest = done;
        for (guint32 i = done; i < topology->n; i++) {
            steps[i] = fmin(steps[i], clew_topology_distance(topology, order[done - 1], order[i]));
            nearest = steps[i] < steps[nearest] ? i : nearest;
        }
        guint32 rank = order[nearest];
        double step = steps[nearest];
        order[nearest] = order[done];
        steps[nearest] = steps[done];
        order[done] = rank;
        steps[done] = step;
    }
}

/* Cuts the steps at their first wide gap that leaves most ranks with company. */
static void infer_nodes(ClewTopology *topology) {
    g_autofree guint32 *order = g_new0(guint32, topology->n);
    g_autofree double *steps = g_new0(double, topology->n);
    order_by_nearness(topology, order, steps);
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(double));
    clew_quantile(g_array_append_vals(sorted, steps + 1, topology->n - 1), 0);
    double longest_within = G_MAXDOUBLE;
    for (guint i = sorted->len - 1; i >= MAX(topology->n / 2, 1); i--)
        if (g_array_index(sorted, double, i) > NODE_GAP * g_array_index(sorted, double, i - 1))
            longest_within = g_array_index(sorted, double, i - 1);
    for (guint32 i = 0, node = 0; i < topology->n; i++) {
        node += steps[i] > longest_within;
        topology->nodes[order[i]] = node;
    }
}

static void number_nodes(ClewTopology *topology) {
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint32 rank = 0; rank < topology->n; rank++) {
        gpointer key = GUINT_TO_POINTER(topology->nodes[rank]);
        if (!g_hash_table_contains(numbers, key))
            g_hash_table_insert(numbers, key, GUINT_TO_POINTER(topology->n_nodes++));
        topology->nodes[rank] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
    }
}

gboolean clew_topology_finish(ClewTopology *topology, const char *path, GError **error) {
    gboolean knows_nodes = TRUE;
    for (guint32 a = 0; a < topology->n; a++) {
        knows_nodes = knows_nodes && topology->nodes[a] != CLEW_NONE;
        for (guint32 b = 0; b < a; b++)
            average_directions(topology, a, b);
    }
    if (topology->n_missing == topology->n * (topology->n - 1) / 2)
        return clew_fail(error, CLEW_ERROR_INPUT, "%s: no pair of ranks has a value", path);
    if (!knows_nodes)
        infer_nodes(topology);
    number_nodes(topology);
    return TRUE;
}

GArray *clew_topology_members(const ClewTopology *topology, guint32 node) {
    GArray *ranks = clew_ids_new();
    for (guint32 rank = 0; rank < topology->n; rank++)
        if (topology->nodes[rank] == node)
            clew_ids_add(ranks, rank);
    return ranks;
}

char *clew_topology_node_name(const ClewTopology *topology, guint32 node) {
    g_autoptr(GArray) members = clew_topology_members(topology, node);
    ClewQuark host = topology->hosts[clew_ids_get(members, 0)];
    if (!host)
        return g_strdup_printf("node %u", node);
    for (guint32 rank = 0; rank < topology->n; rank++)
        if (topology->hosts[rank] == host && topology->nodes[rank] != node)
            return g_strdup_printf("%s (node %u)", clew_quark_text(host), node);
    return g_strdup(clew_quark_text(host));
}

static int compare_doubles(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(*(const double *)a, *(const double *)b);
}

double clew_quantile(GArray *values, double fraction) {
    g_array_sort(values, compare_doubles);
    return values->len ? g_array_index(values, double, (guint)(fraction * (values->len - 1)))
                       : (double)NAN;
}
