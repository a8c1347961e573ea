/* Picks the reader for a file of distances. */
#include "base/error.h"
#include "base/io/files.h"
#include "formats/formats.h"
#include "formats/json-walk.h"
#include "topology/topology.h"

#include <glib/gstdio.h>

ClewTopology *clew_topology_open(const char *path, ClewMetric metric, const ClewProgress *progress,
                                 GError **error) {
    if (g_access(path, R_OK) != 0) {
        clew_fail_on_file(error, path);
        return NULL;
    }
    if (clew_file_is_json_object(path))
        return clew_topology_read_measurement(path, metric, error);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !clew_history_check(path, NULL))
        return clew_topology_read_matrix(path, metric, error);
    g_autoptr(ClewHistory) history = clew_history_open(path, progress, error);
    return history ? clew_topology_of_history(history, metric, error) : NULL;
}

ClewTopology *clew_topology_of_history(const ClewHistory *history, ClewMetric metric,
                                       GError **error) {
    g_autofree char *path = g_build_filename(history->path, CLEW_ATTACHED_TOPOLOGY, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return clew_topology_estimate(history, metric, error);
    g_autoptr(ClewTopology) topology = clew_topology_read_measurement(path, metric, error);
    if (topology && topology->n != history->n_procs) {
        clew_fail(error, CLEW_ERROR_INPUT, "%s: measures %u ranks, but the run has %u", path,
                  topology->n, history->n_procs);
        return NULL;
    }
    return g_steal_pointer(&topology);
}
