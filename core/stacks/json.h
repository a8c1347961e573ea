/* The merged stacks as JSON, which can be read again to merge those of several hosts. */
#pragma once

#include "stacks/merging.h"

#include <json.h>

json_object *clew_merged_stacks_json(const ClewMergedStacks *merged);

/* No rank may be in two of the files. */
ClewStackSample *clew_stack_sample_read(const char *const *paths, GError **error);
