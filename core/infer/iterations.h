/* Says in which iteration an event lies, as departures count them. */
#pragma once

#include "base/progress.h"
#include "diagnostics/render.h"

/* Both arrays are by rank, with CLEW_NONE and NULL for one that is not asked about. It sets each
 * departure's `iterations`, `overall` and `phase`. Where the model has no rounds for the event, it
 * leaves them alone and replaces the event with CLEW_NONE.  Fails only if it is cancelled. */
gboolean clew_find_iterations(const ClewHistory *history, ClewEvent *events,
                              ClewDiagnostic *const *departures, const ClewProgress *progress,
                              GError **error);
