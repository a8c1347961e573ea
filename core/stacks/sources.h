/* The samples of the paths and process ids that a user gives. */
#pragma once

#include "base/exchange.h"
#include "base/progress.h"
#include "stacks/sample.h"

/* Of one trace, whose ranks are asked first if they still run, or of any number of JSON files.
 * `exchange` may be NULL; with one, processes but the first may get NULL without an error. */
ClewStackSample *clew_stack_sample_open(const char *const *paths, ClewExchange *exchange,
                                        const ClewProgress *progress, GError **error);

/* Of the ranks on this host that descend from a process. They go on running. It fails if none gives
 * a stack. */
ClewStackSample *clew_stack_sample_attach(int launcher, const ClewProgress *progress,
                                          GError **error);
