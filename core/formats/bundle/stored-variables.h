/* Variables as the manifest has them. */
#pragma once

#include "symbols/variable.h"

#include <json.h>

char *clew_variable_key(const char *module, const ClewStorage *storage);
json_object *clew_store_variable(const ClewVariable *variable);

/* Returns FALSE if `list` is none. What makes no sense comes as an unknown variable. */
gboolean clew_load_variable(json_object *list, ClewVariable *variable);
