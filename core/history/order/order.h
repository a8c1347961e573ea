/* Questions about happened-before, answered by searches that logical time bounds.
 * Sets of events are arrays of ClewEvent in any order. One ClewOrder serves one thread. */
#pragma once

#include "history/history.h"

/* Bit 0: the first set reaches the second. Bit 1: the reverse. */
typedef enum { CLEW_PARALLELS, CLEW_PRECEDES, CLEW_FOLLOWS, CLEW_OVERLAPS } ClewRelation;

typedef enum { CLEW_CUT_BEFORE, CLEW_CUT_AFTER } ClewCutSide;

typedef struct ClewOrder ClewOrder;

ClewOrder *clew_order_new(const ClewHistory *history);
void clew_order_free(ClewOrder *order);

const char *clew_relation_name(ClewRelation relation);
ClewRelation clew_order_relate(ClewOrder *order, const GArray *a, const GArray *b);

/* Whether the first event is the second, or happens before it. */
gboolean clew_order_leads_to(ClewOrder *order, ClewEvent from, ClewEvent to);

/* A path with the fewest messages from an event of `from` to one of `to`, or an empty one.
 * Neighbours in it lie on one process or are the ends of one edge. */
GArray *clew_order_witness(ClewOrder *order, const GArray *from, const GArray *to);

/* The indexes of those of `sets` that are not parallel to all the others. */
GArray *clew_order_find_entangled(ClewOrder *order, const GPtrArray *sets);

/* How many events the cut keeps on each process. */
GArray *clew_order_cut(ClewOrder *order, const GArray *events, ClewCutSide side);

/* For each process: its first event that is one of these or happens after one, or CLEW_NONE. */
GArray *clew_order_future(ClewOrder *order, const GArray *events);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewOrder, clew_order_free)
