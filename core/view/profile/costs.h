/* The profile that a window shows: of its range, and with the finds of its search. It is immutable.
 */
#pragma once

#include "base/units.h"
#include "history/time-range.h"
#include "profile/profile.h"
#include "view/search.h"

typedef struct {
    ClewHistory *history;
    ClewProfile *profile;
} ClewCosts;

/* Either of the last two may be NULL. */
ClewCosts *clew_costs_new(const ClewHistory *history, const ClewTimeRange *range,
                          const ClewSearch *search);
ClewCosts *clew_costs_ref(const ClewCosts *costs);
void clew_costs_unref(ClewCosts *costs);

/* Frees many items on another thread, since the main one may drop the last reference to them. */
void clew_discard(guint n_items, GThreadFunc free_items, gpointer items);

/* What a profile of that range is of. */
char *clew_costs_describe_range(const ClewTimeRange *range);

/* "The longest wait: rank 3 waited 12.0 ms for rank 4". */
char *clew_costs_describe_peak(const ClewCosts *costs, const ClewTotal *total, ClewCostKind kind);

static inline char *clew_nanoseconds_text(double nanoseconds) {
    return clew_quantity_text(nanoseconds / 1e9, CLEW_UNIT_SECONDS);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewCosts, clew_costs_unref)
