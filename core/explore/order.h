/* An order: how the choices of a run fell, or those that a guide forces. Runs that differ only in
 * the timing of independent calls have the same one. */
#pragma once

#include "explore/future.h"

typedef struct {
    guint32 rank;
    guint32 key;
    guint32 step;
    guint32 n_polls;
    guint64 outcome;
    gboolean is_avoided; /* any other outcome will do that comes after more polls */
} ClewDecision;

/* Both give an array of ClewDecision. The second has the option's first. */
GArray *clew_order_of_run(const ClewRun *run);
GArray *clew_order_with(const ClewRun *run, const ClewFuture *future, const ClewOption *option);

/* Whether the choice fell so in a run's order. */
gboolean clew_order_has(const GArray *order, const ClewDecision *decision);
gboolean clew_order_has_all(const GArray *order, const GArray *decisions);
