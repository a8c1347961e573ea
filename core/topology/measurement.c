/* Reads what the probe wrote. docs/topology.md describes the file. */
#include "base/error.h"
#include "base/io/encoding.h"
#include "base/text.h"
#include "formats/json-walk.h"
#include "topology/topology.h"

enum { MEASUREMENT_VERSION = 1 };

/* As json-c objects, the four matrices of the largest map would take ten gigabytes. */
typedef struct {
    json_object *head; /* all but the matrices */
    GArray *values;    /* doubles: the wanted matrix, with NaN for null */
    GArray *widths;    /* of its rows; 0 for one that is unsound */
} Measurement;

static void clear_measurement(Measurement *measurement) {
    json_object_put(measurement->head);
    g_array_unref(measurement->values);
    g_array_unref(measurement->widths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measurement, clear_measurement)

static gsize length_of(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static gboolean check_kind(json_object *root, const char *path, GError **error) {
    int version = json_object_get_int(json_object_object_get(root, "version"));
    if (g_strcmp0(json_object_get_string(json_object_object_get(root, "kind")), "clew-topology") !=
        0)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: not a measurement from 'clew topology measure'", path);
    return version <= MEASUREMENT_VERSION ||
           clew_fail(error, CLEW_ERROR_INPUT,
                     "%s: measured by a newer Clew, in format %d; this one reads up to %d", path,
                     version, MEASUREMENT_VERSION);
}

static void read_ranks(ClewTopology *topology, json_object *ranks) {
    for (guint32 rank = 0; rank < topology->n; rank++) {
        json_object *entry = json_object_array_get_idx(ranks, rank);
        json_object *node = json_object_object_get(entry, "node");
        const char *host = json_object_get_string(json_object_object_get(entry, "host"));
        topology->hosts[rank] = clew_intern_text(host ? host : "", -1);
        if (json_object_is_type(node, json_type_int))
            topology->nodes[rank] = (guint32)json_object_get_int(node);
    }
}

static guint32 read_row(GArray *values, json_object *row) {
    for (gsize i = 0; i < length_of(row); i++) {
        json_object *cell = json_object_array_get_idx(row, i);
        gboolean is_number = clew_json_is_number(cell);
        double value = is_number ? json_object_get_double(cell) : (double)NAN;
        if (cell && (!is_number || value < 0))
            return 0;
        g_array_append_val(values, value);
    }
    return (guint32)length_of(row);
}

static void read_members(Measurement *measurement, ClewJsonWalk *walk, const char *wanted) {
    clew_json_walk_open(walk, '{');
    for (char *key; (key = clew_json_walk_next_key(walk)); g_free(key)) {
        if (g_str_equal(key, "ranks") || !clew_json_walk_open(walk, '[')) {
            json_object_object_add(measurement->head, key, clew_json_walk_value(walk));
            continue;
        }
        while (clew_json_walk_more(walk, ']')) {
            g_autoptr(json_object) row = clew_json_walk_value(walk);
            if (g_str_equal(key, wanted))
                clew_ids_add(measurement->widths, read_row(measurement->values, row));
        }
    }
    clew_json_walk_finish(walk);
}

static gboolean load(Measurement *measurement, const char *path, const char *wanted,
                     GError **error) {
    g_autoptr(GBytes) text = clew_load_text(path, error);
    if (!text)
        return FALSE;
    g_auto(ClewJsonWalk) walk;
    clew_json_walk_init(&walk, path, text, JSON_TOKENER_DEFAULT_DEPTH);
    read_members(measurement, &walk, wanted);
    if (!walk.error)
        return check_kind(measurement->head, path, error);
    g_propagate_error(error, g_steal_pointer(&walk.error));
    return FALSE;
}

ClewTopology *clew_topology_read_measurement(const char *path, ClewMetric metric, GError **error) {
    const char *key = metric == CLEW_BY_LATENCY ? "latency" : "bandwidth";
    g_auto(Measurement) measurement = {json_object_new_object(),
                                       g_array_new(FALSE, FALSE, sizeof(double)), clew_ids_new()};
    if (!load(&measurement, path, key, error))
        return NULL;
    json_object *ranks = json_object_object_get(measurement.head, "ranks");
    g_autoptr(ClewTopology) topology =
        clew_topology_new(path, length_of(ranks), "measurement", error);
    if (!topology)
        return NULL;
    guint32 n = topology->n;
    topology->unit = metric == CLEW_BY_LATENCY ? "s" : "s/B";
    read_ranks(topology, ranks);
    for (guint32 from = 0; from < n; from++) {
        if (from >= measurement.widths->len || clew_ids_get(measurement.widths, from) != n) {
            clew_fail(error, CLEW_ERROR_INPUT,
                      "%s: row %u of '%s' needs %u values, each null or a number from 0", path,
                      from, key, n);
            return NULL;
        }
        for (guint32 to = 0; to < n; to++)
            clew_topology_set(topology, metric, from, to,
                              g_array_index(measurement.values, double, from *n + to));
    }
    return clew_topology_finish(topology, path, error) ? g_steal_pointer(&topology) : NULL;
}
