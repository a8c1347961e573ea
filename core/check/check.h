/* Diagnoses a run without a model of it. */
#pragma once

#include "base/exchange.h"
#include "base/progress.h"
#include "diagnostics/render.h"

/* Both return an array of ClewDiagnostic, or NULL once cancelled. */
GPtrArray *clew_check(const ClewHistory *history, const ClewProgress *progress, GError **error);

/* Only errors, and what the trace lacks. It is quicker. */
GPtrArray *clew_check_errors(const ClewHistory *history, const ClewProgress *progress,
                             GError **error);

typedef struct {
    gboolean only_errors;
    ClewExchange *exchange; /* NULL unless processes share the work */
} ClewCheckWish;

/* For a trace of any size. Only those of its last part list events. Processes but the first get
 * none. */
GPtrArray *clew_check_trace(const char *path, ClewCheckWish wish, const ClewProgress *progress,
                            GError **error);
