/* What `clew info` tells of a history. */
#pragma once

#include "session/event-totals.h"

#include <json.h>

char *clew_overview_text(const ClewHistory *history);

/* The history may be only the last part of the run that the totals are of. */
char *clew_overview_text_with(const ClewHistory *history, ClewEventTotals totals);
json_object *clew_overview_json(const ClewHistory *history, ClewEventTotals totals);
