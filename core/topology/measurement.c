/* Reads what the probe wrote. docs/topology.md describes the file. */
#include "base/error.h"
#include "base/text.h"
#include "topology/topology.h"

#include <json.h>

enum { MEASUREMENT_VERSION = 1 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

static gsize length_of(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static gboolean check_kind(json_object *root, const char *path, GError **error) {
    int version = json_object_get_int(json_object_object_get(root, "version"));
    if (!root)
        return clew_fail(error, CLEW_ERROR_INPUT,
                         "%s: not a measurement: its JSON is damaged or cut off", path);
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

static gboolean read_row(ClewTopology *topology, ClewMetric metric, guint32 from,
                         json_object *row) {
    if (length_of(row) != topology->n)
        return FALSE;
    for (guint32 to = 0; to < topology->n; to++) {
        json_object *cell = json_object_array_get_idx(row, to);
        gboolean is_number =
            json_object_is_type(cell, json_type_double) || json_object_is_type(cell, json_type_int);
        if (cell && (!is_number || json_object_get_double(cell) < 0))
            return FALSE;
        if (cell)
            clew_topology_set(topology, metric, from, to, json_object_get_double(cell));
    }
    return TRUE;
}

ClewTopology *clew_topology_read_measurement(const char *path, ClewMetric metric, GError **error) {
    g_autoptr(json_object) root = json_object_from_file(path);
    json_object *ranks = json_object_object_get(root, "ranks");
    g_autoptr(ClewTopology) topology =
        check_kind(root, path, error)
            ? clew_topology_new(path, length_of(ranks), "measurement", error)
            : NULL;
    if (!topology)
        return NULL;
    const char *key = metric == CLEW_BY_LATENCY ? "latency" : "bandwidth";
    json_object *rows = json_object_object_get(root, key);
    topology->unit = metric == CLEW_BY_LATENCY ? "s" : "s/B";
    read_ranks(topology, ranks);
    for (guint32 from = 0; from < topology->n; from++) {
        if (from >= length_of(rows) ||
            !read_row(topology, metric, from, json_object_array_get_idx(rows, from))) {
            clew_fail(error, CLEW_ERROR_INPUT,
                      "%s: row %u of '%s' needs %u values, each null or a number from 0", path,
                      from, key, topology->n);
            return NULL;
        }
    }
    return clew_topology_finish(topology, path, error) ? g_steal_pointer(&topology) : NULL;
}
