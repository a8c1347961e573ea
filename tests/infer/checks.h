/* What every inferred script has to do. */
#pragma once

#include "infer/infer.h"

/* Also expects that the script ends in END and takes every event, and that the sheet runs. */
ClewInference *infer_and_check(const ClewHistory *history);

void assert_script_matches(const char *script, const ClewHistory *history);
guint count_statements(const char *script);

/* Of the outermost loop, or CLEW_NONE. */
static inline guint32 first_iteration(const ClewDiagnostic *departure) {
    return departure->iterations->len ? clew_ids_get(departure->iterations, 0) : CLEW_NONE;
}
