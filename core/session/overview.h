/* What `clew info` tells of a history. */
#pragma once

#include "history/history.h"

#include <json.h>

char *clew_overview_text(const ClewHistory *history);
json_object *clew_overview_json(const ClewHistory *history);
