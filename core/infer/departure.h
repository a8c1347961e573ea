/* A departure is a diagnostic for a place where a run does not do what a model expects. Its one
 * event is that which was found, or else the rank's last if it has any. */
#pragma once

#include "diagnostics/render.h"

/* One of CLEW_DEPARTURE_*. */
typedef ClewDiagnosticKind ClewDepartureKind;
