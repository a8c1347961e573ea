/* Whether a choice changes the data that is sent after it. */
#pragma once

#include "explore/order.h"

/* Each overrules those before it. */
typedef enum {
    CLEW_DATA_UNKNOWN,
    CLEW_DATA_UNCLEAR, /* it changed, but only after another race had fallen otherwise too */
    CLEW_DATA_NONE_SENT,
    CLEW_DATA_SAME,
    CLEW_DATA_REARRANGED, /* the same buffers, in another order or between other ranks */
    CLEW_DATA_CHANGED,
} ClewDataVerdict;

typedef struct {
    ClewDataVerdict verdict;
    ClewCallSite first; /* that sent other data */
} ClewDataEffect;

/* The stacks that send data in `run` which they never send in `before`. */
GHashTable *clew_list_varying_stacks(const ClewRun *before, const ClewRun *run);

/* `run` made `change` to `before`, and has these options. The stacks in `varying`, which may be
 * NULL, send other data in every run. */
ClewDataEffect clew_weigh_data(const ClewRun *before, const ClewRun *run, ClewFuture *future,
                               const GArray *options, const ClewDecision *change,
                               GHashTable *varying);
