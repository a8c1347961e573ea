#include "topology/slow.h"

#define SLOW_RANK 1.5
#define SLOW_LINK 2.0

/* One slow node of three is on two thirds of the links, so the usual is the lower quartile. */
#define USUAL 0.25

static void add_links_of(const ClewTopology *topology, guint32 rank, gboolean within,
                         GArray *values) {
    for (guint32 other = 0; other < topology->n; other++) {
        double distance = clew_topology_distance(topology, rank, other);
        if (!isnan(distance) && (topology->nodes[rank] == topology->nodes[other]) == within)
            g_array_append_val(values, distance);
    }
}

static void find_slow_links(ClewSlowness *slowness, const ClewTopology *topology, gboolean within,
                            const double *medians) {
    for (guint32 a = 0; a < topology->n; a++) {
        for (guint32 b = a + 1; b < topology->n; b++) {
            ClewSlowLink link = {
                a, b, clew_topology_distance(topology, a, b) / fmax(medians[a], medians[b])};
            if (isfinite(link.factor) && link.factor > SLOW_LINK &&
                (topology->nodes[a] == topology->nodes[b]) == within)
                g_array_append_val(slowness->links, link);
        }
    }
}

/* Links are held against the upper median of their ends, so those of a slow node are not listed
 * too. */
static void judge_kind(ClewSlowness *slowness, const ClewTopology *topology, gboolean within) {
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) typical = g_array_new(FALSE, FALSE, sizeof(double));
    g_autofree double *own = g_new0(double, topology->n);
    g_autofree double *medians = g_new0(double, topology->n);
    for (guint32 rank = 0; rank < topology->n; rank++) {
        add_links_of(topology, rank, within, g_array_set_size(values, 0));
        own[rank] = clew_quantile(values, USUAL);
        medians[rank] = values->len ? g_array_index(values, double, values->len / 2) : (double)NAN;
        if (values->len > 0)
            g_array_append_val(typical, own[rank]);
    }
    double usual = clew_quantile(typical, 0.5);
    for (guint32 rank = 0; rank < topology->n; rank++)
        if (isfinite(own[rank] / usual))
            slowness->factors[rank] = fmax(slowness->factors[rank], own[rank] / usual);
    find_slow_links(slowness, topology, within, medians);
}

static int compare_slowest_first(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewSlowLink *)b)->factor, ((const ClewSlowLink *)a)->factor);
}

ClewSlowness *clew_slowness_find(const ClewTopology *topology) {
    ClewSlowness *slowness = g_new(ClewSlowness, 1);
    *slowness = (ClewSlowness){g_new0(double, topology->n), clew_ids_new(), clew_ids_new(),
                               g_array_new(FALSE, FALSE, sizeof(ClewSlowLink))};
    judge_kind(slowness, topology, TRUE);
    judge_kind(slowness, topology, FALSE);
    g_array_sort(slowness->links, compare_slowest_first);
    g_autofree guint64 *has_fast_rank = clew_bits_new(topology->n_nodes);
    for (guint32 rank = 0; rank < topology->n; rank++) {
        if (slowness->factors[rank] > SLOW_RANK)
            clew_ids_add(slowness->ranks, rank);
        else
            clew_bits_set(has_fast_rank, topology->nodes[rank]);
    }
    for (guint32 node = 0; node < topology->n_nodes; node++)
        if (!clew_bits_get(has_fast_rank, node))
            clew_ids_add(slowness->nodes, node);
    return slowness;
}

void clew_slowness_free(ClewSlowness *slowness) {
    g_free(slowness->factors);
    g_array_unref(slowness->ranks);
    g_array_unref(slowness->nodes);
    g_array_unref(slowness->links);
    g_free(slowness);
}
