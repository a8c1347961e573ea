#include "view/profile/costs.h"

enum { MOST_FREED_AT_ONCE = 20000 };

ClewCosts *clew_costs_new(const ClewHistory *history, const ClewTimeRange *range,
                          const ClewSearch *search) {
    ClewProfileScope scope = clew_whole_run(history);
    if (range)
        scope = (ClewProfileScope){range->first_rank, range->end_rank, range->start, range->end,
                                   !range->in_seconds};
    scope.is_detailed = TRUE;
    if (search)
        scope.found = history->calls.count > 0 ? search->calls : search->rows;
    ClewCosts *costs = g_atomic_rc_box_new(ClewCosts);
    *costs = (ClewCosts){clew_history_ref(history), clew_profile_new_within(history, scope)};
    return costs;
}

ClewCosts *clew_costs_ref(const ClewCosts *costs) {
    return g_atomic_rc_box_acquire((ClewCosts *)costs);
}

void clew_discard(guint n_items, GThreadFunc free_items, gpointer items) {
    GThread *thread =
        n_items > MOST_FREED_AT_ONCE ? g_thread_try_new("discard", free_items, items, NULL) : NULL;
    if (thread)
        g_thread_unref(thread);
    else
        free_items(items);
}

static gpointer free_profile(gpointer profile) {
    ClewHistory *history = (ClewHistory *)((ClewProfile *)profile)->history;
    clew_profile_free(profile);
    clew_history_unref(history);
    return NULL;
}

static void clear_costs(gpointer data) {
    ClewProfile *profile = ((ClewCosts *)data)->profile;
    clew_discard(profile->cells->len, free_profile, profile);
}

void clew_costs_unref(ClewCosts *costs) {
    g_atomic_rc_box_release_full(costs, clear_costs);
}

char *clew_costs_describe_range(const ClewTimeRange *range) {
    g_autofree char *ranks =
        range->first_rank + 1 == range->end_rank
            ? g_strdup_printf("rank %u", range->first_rank)
            : g_strdup_printf("ranks %u to %u", range->first_rank, range->end_rank - 1);
    if (!range->in_seconds)
        return g_strdup_printf("Only the calls of %s at logical times %.0f to %.0f count.", ranks,
                               MAX(ceil(range->start), 0) + 0.0, floor(range->end));
    double length = range->end - range->start;
    g_autofree char *start = clew_quantity_text_apart(range->start, CLEW_UNIT_SECONDS, length);
    g_autofree char *end = clew_quantity_text_apart(range->end, CLEW_UNIT_SECONDS, length);
    return g_strdup_printf("Calls are clipped to the range from %s to %s on %s.", start, end,
                           ranks);
}

char *clew_costs_describe_peak(const ClewCosts *costs, const ClewTotal *total, ClewCostKind kind) {
    const ClewPeak *peak = clew_total_peak(total, kind);
    gboolean is_wait = peak == &total->peaks[CLEW_COST_WAIT];
    g_autofree char *amount = clew_nanoseconds_text(peak->amount);
    if (peak->call == CLEW_NONE)
        return g_strdup("Only the totals of these calls were kept");
    if (peak->amount <= 0)
        return g_strdup_printf("The first call is on rank %u", peak->rank);
    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    is_wait ? "Longest wait: rank %u waited %s" : "Longest call: rank %u took %s",
                    peak->rank, amount);
    if (peak->latecomer != CLEW_NONE)
        g_string_append_printf(out, "%s for rank %u", is_wait ? "" : ", and waited",
                               clew_history_pid(costs->history, peak->latecomer));
    return g_string_free(out, FALSE);
}
