/* What single functions ask of their arguments, beyond what the names of those say. They run once
 * each argument has passed by itself. */
#pragma once

#include "rules/call.h"

bool clew_check_own_rule(ClewCheckedCall *call);

/* In communicators.c */
ClewOwnRule clew_rule_intra, clew_rule_inter, clew_rule_split, clew_rule_subgroup, clew_rule_bridge,
    clew_rule_leaders, clew_rule_own_key, clew_rule_selection, clew_rule_ranges,
    clew_rule_translation;

/* In topologies.c */
ClewOwnRule clew_rule_grid, clew_rule_dims, clew_rule_cartesian, clew_rule_subgrid,
    clew_rule_coordinates, clew_rule_shift, clew_rule_graph, clew_rule_on_graph, clew_rule_edges,
    clew_rule_adjacent, clew_rule_on_dist_graph;

/* In datatypes.c */
ClewOwnRule clew_rule_subarray, clew_rule_darray, clew_rule_derived, clew_rule_packing;

/* In accesses.c */
ClewOwnRule clew_rule_window, clew_rule_file;
