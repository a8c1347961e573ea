/* Tells the stream which bytes a layout names, once for each. Hold the lock. */
#pragma once

#include "buffers/layout.h"

/* Returns the number + 1 of its map, or 0 for a layout that is NULL or empty. */
uint32_t clew_type_map(ClewLayout *layout);
