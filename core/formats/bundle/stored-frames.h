/* The frames at one address, as a manifest keeps them for when the program is gone. */
#pragma once

#include "base/stacks.h"

#include <json.h>

/* From and to an array of ClewStackFrame. Anything but a list of frames gives NULL. */
json_object *clew_store_frames(const GArray *frames);
GArray *clew_load_frames(json_object *list);
