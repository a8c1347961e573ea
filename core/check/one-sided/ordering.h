/* Whether one event may have come before another by anything that the program could rely on.
 *
 * That is more than happened-before: programs also pass on order by flags in windows, probes,
 * synchronous sends and the making of objects. Those edges are worked out only once a question
 * needs them. A race is reported only where they too give no order. */
#pragma once

#include "check/one-sided/survey.h"

typedef struct ClewOrdering ClewOrdering;

/* The survey is complete, and its regions are compared. */
ClewOrdering *clew_ordering_new(ClewSurvey *survey);
void clew_ordering_free(ClewOrdering *ordering);

/* FALSE if either is CLEW_NONE. */
gboolean clew_ordering_holds(ClewOrdering *ordering, ClewEvent from, ClewEvent to);

/* Whether a collective without an event may order the two, as Win_free or Comm_split does. The
 * edges of those reach only from events to events. `begin` is what stands for the start of `b`. */
gboolean clew_ordering_meets_between(ClewOrdering *ordering, const ClewAccess *a,
                                     const ClewAccess *b, ClewEvent begin);

/* From this time on, the trace may lack what gave order. */
gint64 clew_ordering_horizon(const ClewOrdering *ordering);

/* hidden-order.c: ClewEdge for all that the history's own order lacks. */
GArray *clew_list_hidden_order(ClewSurvey *survey);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewOrdering, clew_ordering_free)
