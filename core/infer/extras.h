/* The comparisons that are made only on request: of timing, and of the order of wildcards. */
#pragma once

#include "infer/compare.h"
#include "infer/diff-options.h"

typedef struct {
    const ClewModel *model;
    const ClewHistory *history;
    double *longest;          /* by phase, in seconds; NULL unless timing counts */
    ClewEvent *next_wildcard; /* by rank, in the modelled run; NULL unless their order counts */
} ClewExtras;

void clew_extras_init(ClewExtras *extras, const ClewModel *model, const ClewHistory *history,
                      ClewDiffOptions options);
void clew_extras_clear(ClewExtras *extras);

/* Takes each rank's shares in their order, and adds ClewLapse. */
void clew_extras_check(ClewExtras *extras, guint32 letter, const ClewShare *share, GArray *lapses);
