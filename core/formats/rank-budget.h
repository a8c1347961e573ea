/* A few bytes can list a million ranks, as a communicator's members or an event's neighbours. This
 * keeps the memory for all such lists in proportion to the size of the trace. */
#pragma once

#include <glib.h>

#define CLEW_TOO_MANY_RANKS                                                                        \
    "its lists of ranks are longer than the limit of 8388608 in all, plus 256 for each byte"

/* Zeroed at first. */
typedef struct {
    guint64 n_bytes; /* of the trace, as far as that is known */
    guint64 n_ranks;
} ClewRankBudget;

static inline gboolean clew_rank_budget_holds(const ClewRankBudget *budget) {
    return budget->n_ranks <= (1 << 23) + 256 * budget->n_bytes;
}

static inline gboolean clew_rank_budget_spend(ClewRankBudget *budget, guint64 n_ranks) {
    budget->n_ranks += n_ranks;
    return clew_rank_budget_holds(budget);
}
