/* A finished layout in words, and as JSON. */
#pragma once

#include "topology/layout.h"
#include "topology/slow.h"

#include <json.h>

/* "1.25 µs", or a bare number where the unit is unknown. */
char *clew_topology_format(const ClewTopology *topology, double distance);

/* Lines on missing pairs and averaged directions, if there are any. */
void clew_topology_append_caveats(GString *out, const ClewTopology *topology);

/* Lines on the slow nodes, ranks and links, or one to say that there are none. */
void clew_slowness_append(GString *out, const ClewSlowness *slowness, const ClewTopology *topology);

char *clew_layout_text(const ClewLayout *layout, const ClewSlowness *slowness);
json_object *clew_layout_json(const ClewLayout *layout, const ClewSlowness *slowness);
