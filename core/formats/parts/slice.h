/* Cuts a stretch of a run out of its bundle, into a bundle of its own. */
#pragma once

#include "base/diagnostic.h"
#include "base/exchange.h"
#include "base/progress.h"

/* Times are seconds on the trace's axis, which the slice keeps. */
typedef struct {
    double from; /* these two may be infinite */
    double to;
    double length;          /* if not 0, it begins so long before its end, in place of `from`... */
    gboolean is_small;      /* ...or as long before as is quickly opened */
    const GArray *ranks;    /* ascending; NULL for all */
    gboolean replaces;      /* a bundle that is there */
    ClewExchange *exchange; /* NULL unless processes share the work; the first one writes */
} ClewSliceWish;

/* The `to` of a slice that has a finding's first case. */
double clew_slice_end_for(const ClewDiagnostic *finding);

/* `trace` is a bundle, which may be packed. Nothing is left of a slice that fails. */
gboolean clew_slice(const char *trace, const ClewSliceWish *wish, const char *output,
                    const ClewProgress *progress, GError **error);
