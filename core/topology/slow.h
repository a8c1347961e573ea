/* Finds the ranks and links that are slower than their like. Links within nodes and links between
 * them are judged apart. */
#pragma once

#include "topology/topology.h"

typedef struct {
    guint32 a;
    guint32 b;
    double factor; /* over what is usual for its ends */
} ClewSlowLink;

typedef struct {
    double *factors; /* by rank: how many times the usual even its better links take */
    GArray *ranks;
    GArray *nodes; /* those whose ranks are all slow */
    GArray *links; /* ClewSlowLink, slowest first */
} ClewSlowness;

ClewSlowness *clew_slowness_find(const ClewTopology *topology);
void clew_slowness_free(ClewSlowness *slowness);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSlowness, clew_slowness_free)
