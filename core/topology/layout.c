#include "topology/layout.h"

#include "topology/anneal.h"

#include <string.h>

enum {
    N_SETTLING_STAGES = 10,
    N_STAGES = CLEW_LAYOUT_MOMENTS - N_SETTLING_STAGES - 2,
    MOST_SWEEPS_A_STAGE = 200
};

/* In pairs looked at: for the whole, and for all the nodes' insides or for their places. */
#define WORK 2e9
#define WORK_OF_PARTS 2e8

/* Temperatures, over the energy of a point that is out by the size of the layout. */
#define HOT 0.05
#define WARM 2e-5
#define COLD 1e-7

typedef struct {
    const ClewTopology *topology;
    GRand *rand;
    double unit; /* the longest distance */
    ClewAnnealer *whole;
    ClewPlace *start;
    GArray *stresses;
    ClewLayoutFunc watch;
    gpointer data;
    const ClewProgress *progress;
    GError **error;
} Run;

ClewLayout *clew_layout_ref(const ClewLayout *layout) {
    return g_atomic_rc_box_acquire((ClewLayout *)layout);
}

static void clear_layout(gpointer data) {
    ClewLayout *layout = data;
    clew_topology_unref(layout->topology);
    g_free(layout->start);
    g_free(layout->places);
    g_array_unref(layout->stresses);
}

void clew_layout_unref(ClewLayout *layout) {
    g_atomic_rc_box_release_full(layout, clear_layout);
}

static void centre(ClewAnnealer *annealer) {
    float *axes[] = {annealer->x, annealer->y};
    for (gsize axis = 0; axis < G_N_ELEMENTS(axes); axis++) {
        float mean = 0;
        for (guint32 i = 0; i < annealer->n; i++)
            mean += axes[axis][i] / (float)annealer->n;
        for (guint32 i = 0; i < annealer->n; i++)
            axes[axis][i] -= mean;
    }
}

static ClewPlace *copy_places(const Run *run) {
    ClewPlace *places = g_new(ClewPlace, run->whole->n);
    for (guint32 i = 0; i < run->whole->n; i++)
        places[i] =
            (ClewPlace){(double)run->whole->x[i] * run->unit, (double)run->whole->y[i] * run->unit};
    return places;
}

static ClewLayout *take_snapshot(const Run *run, gboolean is_final) {
    ClewLayout *layout = g_atomic_rc_box_new0(ClewLayout);
    *layout = (ClewLayout){clew_topology_ref(run->topology),
                           g_memdup2(run->start, run->whole->n * sizeof(ClewPlace)),
                           copy_places(run),
                           g_array_copy(run->stresses),
                           g_array_index(run->stresses, double, run->stresses->len - 1),
                           is_final};
    return layout;
}

static gboolean report(Run *run) {
    double stress = clew_annealer_stress(run->whole);
    g_array_append_val(run->stresses, stress);
    if (run->watch) {
        g_autoptr(ClewLayout) so_far = take_snapshot(run, FALSE);
        run->watch(so_far, run->data);
    }
    return clew_progress_step(run->progress, "Annealing",
                              (double)run->stresses->len / CLEW_LAYOUT_MOMENTS, run->error);
}

static void scatter(ClewAnnealer *annealer) {
    annealer->reach = clew_annealer_size(annealer);
    for (guint32 i = 0; i < annealer->n; i++) {
        annealer->x[i] = (float)(g_rand_double_range(annealer->rand, -1, 1) * annealer->reach);
        annealer->y[i] = (float)(g_rand_double_range(annealer->rand, -1, 1) * annealer->reach);
    }
}

static gboolean cool(Run *run, ClewAnnealer *annealer, double heat, double work) {
    double n = annealer->n;
    double energy = pow(clew_annealer_size(annealer), 2) * n;
    int sweeps = (int)CLAMP(work / (N_STAGES * n * n), 1, MOST_SWEEPS_A_STAGE);
    for (int stage = 0; stage < N_STAGES + N_SETTLING_STAGES; stage++) {
        double temperature = energy * heat * pow(COLD / heat, (double)stage / N_STAGES);
        for (int sweep = 0; sweep < sweeps; sweep++) {
            if (stage < N_STAGES)
                clew_annealer_sweep(annealer, temperature);
            else
                clew_annealer_settle(annealer);
        }
        centre(annealer);
        if (annealer == run->whole && !report(run))
            return FALSE;
    }
    return clew_progress_step(run->progress, "Annealing", -1, run->error);
}

/* Leaves the node's ranks around the origin. */
static gboolean anneal_within(Run *run, guint32 node) {
    g_autoptr(GArray) ranks = clew_topology_members(run->topology, node);
    g_autoptr(ClewAnnealer) inside = clew_annealer_new(ranks->len, run->rand);
    for (guint32 a = 0; a < ranks->len; a++)
        for (guint32 b = 0; b < ranks->len; b++)
            clew_annealer_want(inside, a, b,
                               clew_topology_distance(run->topology, clew_ids_get(ranks, a),
                                                      clew_ids_get(ranks, b)) /
                                   run->unit);
    scatter(inside);
    /* With few ranks, making a move costs more than the pairs it looks at. */
    if (!cool(run, inside, HOT,
              WORK_OF_PARTS / run->topology->n_nodes * MIN(ranks->len / 128.0, 1)))
        return FALSE;
    for (guint32 i = 0; i < ranks->len; i++) {
        run->whole->x[clew_ids_get(ranks, i)] = inside->x[i];
        run->whole->y[clew_ids_get(ranks, i)] = inside->y[i];
    }
    return TRUE;
}

/* Two nodes are as far apart as their ranks are on average. */
static ClewAnnealer *make_node_annealer(const Run *run) {
    const ClewTopology *topology = run->topology;
    gsize n_nodes = topology->n_nodes;
    g_autofree double *sums = g_new0(double, n_nodes *n_nodes);
    g_autofree double *counts = g_new0(double, n_nodes *n_nodes);
    for (guint32 a = 0; a < topology->n; a++) {
        for (guint32 b = 0; b < topology->n; b++) {
            gsize pair = topology->nodes[a] * n_nodes + topology->nodes[b];
            if (!isnan(clew_topology_distance(topology, a, b))) {
                sums[pair] += clew_topology_distance(topology, a, b) / run->unit;
                counts[pair]++;
            }
        }
    }
    ClewAnnealer *nodes = clew_annealer_new(topology->n_nodes, run->rand);
    for (gsize pair = 0; pair < n_nodes * n_nodes; pair++)
        if (counts[pair] > 0)
            clew_annealer_want(nodes, (guint32)(pair / n_nodes), (guint32)(pair % n_nodes),
                               sums[pair] / counts[pair]);
    return nodes;
}

/* One rank at a time cannot carry a whole node past another, so nodes are placed as wholes first.
 */
static gboolean anneal_by_nodes(Run *run) {
    const ClewTopology *topology = run->topology;
    for (guint32 node = 0; node < topology->n_nodes; node++)
        if (!anneal_within(run, node))
            return FALSE;
    g_autoptr(ClewAnnealer) nodes = make_node_annealer(run);
    scatter(nodes);
    if (!cool(run, nodes, HOT, WORK_OF_PARTS))
        return FALSE;
    for (guint32 rank = 0; rank < topology->n; rank++) {
        run->whole->x[rank] += nodes->x[topology->nodes[rank]];
        run->whole->y[rank] += nodes->y[topology->nodes[rank]];
    }
    run->whole->reach *= sqrt(WARM);
    return report(run) && cool(run, run->whole, WARM, WORK / 2);
}

ClewLayout *clew_layout_run(const ClewTopology *topology, guint32 seed, ClewLayoutFunc watch,
                            gpointer data, const ClewProgress *progress, GError **error) {
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    g_autoptr(ClewAnnealer) whole = clew_annealer_new(topology->n, rand);
    g_autoptr(GArray) stresses = g_array_new(FALSE, FALSE, sizeof(double));
    Run run = {
        topology, rand, fmax(topology->longest, G_MINDOUBLE), whole, NULL, stresses, watch, data,
        progress, error};
    for (guint32 a = 0; a < topology->n; a++)
        for (guint32 b = 0; b < topology->n; b++)
            clew_annealer_want(whole, a, b, clew_topology_distance(topology, a, b) / run.unit);
    scatter(whole);
    g_autofree ClewPlace *start = run.start = copy_places(&run);
    gboolean by_nodes = topology->n_nodes > 1 && topology->n_nodes * 2 <= topology->n;
    if (!report(&run) || !(by_nodes ? anneal_by_nodes(&run) : cool(&run, whole, HOT, WORK)))
        return NULL;
    return take_snapshot(&run, TRUE);
}
