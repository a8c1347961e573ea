/* How a trace's run was launched, without reading its events. */
#pragma once

#include "formats/storage/invocation.h"

/* Returns NULL for a trace without a manifest. There is a command only if there is a folder. */
ClewInvocation *clew_recorded_read(const char *trace);

/* run.clew gives run-failing.clew beside it, or the first free name like that. */
char *clew_name_failing_run(const char *trace);
