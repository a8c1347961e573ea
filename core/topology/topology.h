/* How far apart the ranks of a machine are. It is immutable once it has been finished. */
#pragma once

#include "base/progress.h"
#include "history/history.h"

/* In a bundle's folder, a measurement of the machine that the run was on. */
#define CLEW_ATTACHED_TOPOLOGY "topology.json"

enum { CLEW_MAX_TOPOLOGY_RANKS = 4096 };

typedef enum { CLEW_BY_LATENCY, CLEW_BY_BANDWIDTH } ClewMetric;

typedef struct {
    guint32 n;
    const char *origin; /* "measurement", "matrix" or "trace" */
    const char *unit;   /* of distances; empty if unknown */
    ClewQuark *names;
    ClewQuark *hosts; /* 0 where unknown */
    guint32 *nodes;   /* numbered from 0 in order of appearance */
    guint32 n_nodes;
    double *distances; /* n by n and symmetric; NaN for a missing pair and on the diagonal */
    double longest;
    guint32 n_missing;
    guint32 n_asymmetric;   /* pairs whose two directions were averaged */
    double worst_asymmetry; /* their largest difference, over their mean */
    const char *doubt;      /* a sentence on how else the input could be read, or NULL */
} ClewTopology;

/* Every pair is missing, names are numbers, and nodes are CLEW_NONE. */
ClewTopology *clew_topology_new(const char *path, gsize n, const char *origin, GError **error);
ClewTopology *clew_topology_ref(const ClewTopology *topology);
void clew_topology_unref(ClewTopology *topology);

/* Takes what was found from one rank to another: a latency or distance, or else a bandwidth. */
void clew_topology_set(ClewTopology *topology, ClewMetric metric, guint32 from, guint32 to,
                       double value);

/* Averages the directions. Unless every rank has a node, finds nodes from the distances. */
gboolean clew_topology_finish(ClewTopology *topology, const char *path, GError **error);

static inline double clew_topology_distance(const ClewTopology *topology, guint32 a, guint32 b) {
    return topology->distances[(gsize)a * topology->n + b];
}

/* Its host's name, with its number if nodes share that name or it has none. */
char *clew_topology_node_name(const ClewTopology *topology, guint32 node);

/* The ranks of a node. */
GArray *clew_topology_members(const ClewTopology *topology, guint32 node);

/* Reads a measurement, a matrix or a trace, recognised by content. */
ClewTopology *clew_topology_open(const char *path, ClewMetric metric, const ClewProgress *progress,
                                 GError **error);

/* The latencies of a run: the measurement in its bundle, or else an estimate. */
ClewTopology *clew_topology_of_history(const ClewHistory *history, ClewMetric metric,
                                       GError **error);

ClewTopology *clew_topology_read_measurement(const char *path, ClewMetric metric, GError **error);
ClewTopology *clew_topology_read_matrix(const char *path, ClewMetric metric, GError **error);
ClewTopology *clew_topology_estimate(const ClewHistory *history, ClewMetric metric, GError **error);

/* The value that a `fraction` of them lie below; NaN if there is none. Sorts the doubles. */
double clew_quantile(GArray *values, double fraction);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewTopology, clew_topology_unref)
