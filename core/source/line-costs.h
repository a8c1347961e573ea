/* What the lines of one source file cost. A call counts once for each line on its stack, so the
 * callers of a wrapper get their shares. */
#pragma once

#include "source/finder.h"
#include "view/profile/costs.h"

/* The frames of the site that waited the most, or NULL if no site has a line. */
GArray *clew_costs_find_worst_site(const ClewCosts *costs);

typedef struct {
    ClewCosts *sites;
    GHashTable *totals; /* ClewTotal, by line */
    ClewCostKind kind;  /* that is shown: waiting, if the trace tells it */
    double most;        /* of that kind, on one line */
} ClewLineCosts;

/* Of the file that a frame is in. */
ClewLineCosts *clew_line_costs_new(const ClewCosts *sites, ClewSourceFinder *finder,
                                   const ClewStackFrame *frame);
void clew_line_costs_free(ClewLineCosts *costs);

/* NULL for a line that is on no call's stack. */
static inline const ClewTotal *clew_line_costs_at(const ClewLineCosts *costs, guint32 line) {
    return g_hash_table_lookup(costs->totals, GUINT_TO_POINTER(line));
}

/* A few lines of words. */
char *clew_line_costs_describe(const ClewLineCosts *costs, const ClewTotal *total);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewLineCosts, clew_line_costs_free)
