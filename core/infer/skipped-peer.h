/* A loop over the ranks that runs just once leaves no rule to be broken. Yet if one line sends to
 * every rank except those that wait for it, the sender has skipped them. */
#pragma once

#include "infer/walk.h"

/* For a walk over the model's own run. Adds lapses only if there is nothing else to blame. */
void clew_report_skipped_peers(ClewWalk *walk);
