/* Made-up machines: 1 µs within a node and 10 µs between nodes, each way with 10% of noise. */
#pragma once

#include "topology/topology.h"

/* Ranks go round the nodes, and nothing tells the topology so. `slow_node`, which may be CLEW_NONE,
 * takes three times as long to reach. */
ClewTopology *make_machine(guint32 n_nodes, guint32 ranks_a_node, guint32 slow_node, guint32 seed);
