#include "explore/order.h"

static ClewDecision decide(const ClewChoice *choice, const ClewOption *option) {
    return (ClewDecision){option->rank, choice->key, choice->step, option->n_polls,
                          option->outcome};
}

static void add_decisions(GArray *order, const ClewRun *run, const ClewFuture *future) {
    for (guint32 rank = 0; rank < run->history->n_procs; rank++) {
        for (guint i = 0; i < run->ranks[rank].choices->len; i++) {
            const ClewChoice *choice = clew_run_choice(run, rank, i);
            ClewDecision decision = decide(choice, &choice->taken);
            if (!future || !clew_future_has_choice(future, rank, choice))
                g_array_append_val(order, decision);
        }
    }
}

GArray *clew_order_of_run(const ClewRun *run) {
    GArray *order = g_array_new(FALSE, FALSE, sizeof(ClewDecision));
    add_decisions(order, run, NULL);
    return order;
}

GArray *clew_order_with(const ClewRun *run, const ClewFuture *future, const ClewOption *option) {
    const ClewChoice *choice = clew_run_choice(run, option->rank, option->choice);
    GArray *order = g_array_new(FALSE, FALSE, sizeof(ClewDecision));
    gboolean misses = option->kind == CLEW_OPTION_NOTHING;
    ClewDecision changed = decide(choice, misses ? &choice->taken : option);
    changed.is_avoided = misses;
    g_array_append_val(order, changed);
    add_decisions(order, run, future);
    return order;
}

static int compare_decisions(gconstpointer a, gconstpointer b) {
    const ClewDecision *one = a;
    const ClewDecision *other = b;
    return one->rank != other->rank ? CLEW_COMPARE(one->rank, other->rank)
                                    : CLEW_COMPARE(one->key, other->key);
}

gboolean clew_order_has(const GArray *order, const ClewDecision *decision) {
    guint i;
    if (!g_array_binary_search((GArray *)order, decision, compare_decisions, &i))
        return FALSE;
    const ClewDecision *made = &g_array_index(order, ClewDecision, i);
    return decision->is_avoided
               ? made->outcome != decision->outcome && made->n_polls > decision->n_polls
               : made->outcome == decision->outcome;
}

gboolean clew_order_has_all(const GArray *order, const GArray *decisions) {
    for (guint i = 0; i < decisions->len; i++)
        if (!clew_order_has(order, &g_array_index(decisions, ClewDecision, i)))
            return FALSE;
    return TRUE;
}
