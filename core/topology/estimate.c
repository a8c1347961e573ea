/* Estimates distances from the messages of a run. Only a message that found its receiver waiting
 * shows the machine's time alone. */
#include "base/error.h"
#include "topology/topology.h"

enum { LARGEST_SMALL_MESSAGE = 1024, SMALLEST_LARGE_MESSAGE = 65536 };

typedef struct {
    guint32 from;
    guint32 to;
    double value;
} Sample;

static double number_at(const ClewHistory *history, ClewField field, ClewEvent event) {
    ClewValue value = clew_history_get(history, field, event);
    return clew_value_is_number(value) ? clew_value_to_real(value) : (double)NAN;
}

/* NaN, which any absent field leads to, for a message that tells nothing. */
static double sample_of(const ClewHistory *history, ClewMetric metric, ClewEvent write,
                        ClewEvent read) {
    double sent = number_at(history, CLEW_FIELD_TIME, write);
    double asked = number_at(history, CLEW_FIELD_TIME, read);
    double flight = asked + number_at(history, CLEW_FIELD_DURATION, read) - sent;
    double bytes = number_at(history, CLEW_FIELD_BYTES, write);
    if (!(asked <= sent && flight > 0))
        return NAN;
    if (metric == CLEW_BY_LATENCY)
        return bytes <= LARGEST_SMALL_MESSAGE ? flight : (double)NAN;
    return bytes >= SMALLEST_LARGE_MESSAGE ? bytes / flight : (double)NAN;
}

static int compare_pairs(gconstpointer a, gconstpointer b) {
    const Sample *x = a;
    const Sample *y = b;
    return x->from != y->from ? CLEW_COMPARE(x->from, y->from) : CLEW_COMPARE(x->to, y->to);
}

static GArray *gather_samples(const ClewHistory *history, ClewMetric metric) {
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    for (ClewEvent write = 0; write < history->n_events; write++) {
        ClewEvent read = clew_history_other_end(history, write);
        if (read == CLEW_NONE || clew_history_type(history, write) != CLEW_WRITE)
            continue;
        Sample sample = {clew_history_pid(history, write), clew_history_pid(history, read),
                         sample_of(history, metric, write, read)};
        if (!isnan(sample.value) && sample.from != sample.to)
            g_array_append_val(samples, sample);
    }
    g_array_sort(samples, compare_pairs);
    return samples;
}

/* One host name for all may hide simulated nodes, so those are then found from the distances. */
static void take_hosts(ClewTopology *topology, const ClewHistory *history) {
    gboolean differ = FALSE;
    for (guint32 rank = 0; rank < topology->n; rank++) {
        topology->hosts[rank] = history->processes[rank].host;
        differ = differ || topology->hosts[rank] != topology->hosts[0];
    }
    for (guint32 rank = 0; differ && rank < topology->n; rank++)
        topology->nodes[rank] = topology->hosts[rank] ? topology->hosts[rank] : CLEW_NONE;
}

/* A launcher fills simulated nodes evenly. Other clusters on one host come from a busy machine. */
static void merge_chance_nodes(ClewTopology *topology) {
    g_autofree guint32 *sizes = g_new0(guint32, topology->n_nodes);
    gboolean are_even = TRUE;
    for (guint32 rank = 0; rank < topology->n; rank++) {
        if (!topology->hosts[rank] || topology->hosts[rank] != topology->hosts[0])
            return;
        sizes[topology->nodes[rank]]++;
    }
    for (guint32 node = 0; node < topology->n_nodes; node++)
        are_even &= sizes[node] == sizes[0];
    for (guint32 rank = 0; !are_even && rank < topology->n; rank++)
        topology->nodes[rank] = 0;
    topology->n_nodes = are_even ? topology->n_nodes : 1;
}

ClewTopology *clew_topology_estimate(const ClewHistory *history, ClewMetric metric,
                                     GError **error) {
    g_autoptr(ClewTopology) topology =
        clew_topology_new(history->path, history->n_procs, "trace", error);
    if (!topology)
        return NULL;
    g_autoptr(GArray) samples = gather_samples(history, metric);
    if (samples->len == 0) {
        clew_fail(error, CLEW_ERROR_INPUT,
                  "%s: no timed message of %s found its receiver waiting, so there is nothing to "
                  "estimate from; "
                  "'clew topology measure' measures the machine",
                  history->path, metric == CLEW_BY_LATENCY ? "at most 1 KiB" : "at least 64 KiB");
        return NULL;
    }
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(double));
    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        g_array_append_val(values, sample->value);
        if (i + 1 == samples->len || compare_pairs(sample, sample + 1) != 0) {
            clew_topology_set(topology, metric, sample->from, sample->to,
                              clew_quantile(values, 0.5));
            g_array_set_size(values, 0);
        }
    }
    topology->unit = metric == CLEW_BY_LATENCY ? "s" : "s/B";
    take_hosts(topology, history);
    if (!clew_topology_finish(topology, history->path, error))
        return NULL;
    merge_chance_nodes(topology);
    return g_steal_pointer(&topology);
}
