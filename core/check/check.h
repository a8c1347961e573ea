/* Diagnoses a run without a model of it. */
#pragma once

#include "base/progress.h"
#include "diagnostics/render.h"

/* Both return an array of ClewDiagnostic, or NULL once cancelled. */
GPtrArray *clew_check(const ClewHistory *history, const ClewProgress *progress, GError **error);

/* Only errors, and what the trace lacks. It is quicker. */
GPtrArray *clew_check_errors(const ClewHistory *history, const ClewProgress *progress,
                             GError **error);
