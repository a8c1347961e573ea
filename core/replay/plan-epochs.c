/* Places the events on windows and files, and says which steps of epochs need each other. */
#include "history/one-sided/direction.h"
#include "replay/planner.h"

/* As many tags as every MPI has. */
enum { N_TAGS = 32768 };

static void add_word(ClewPlanner *planner, ClewRankPlanner *own, ClewTreatment treatment,
                     ClewEdge handover) {
    const ClewHistory *history = planner->plan->history;
    ClewEvent other = treatment == CLEW_TAKES_OVER ? handover.from : handover.to;
    clew_planner_add_item(own,
                          (ClewItem){treatment, .source = (gint32)clew_history_pid(history, other),
                                     .tag = (gint32)(handover.from % N_TAGS)},
                          CLEW_NONE);
    planner->plan->orders_locks = TRUE;
}

static void order_lock(ClewPlanner *planner, ClewRankPlanner *own, ClewEvent event) {
    const ClewHistory *history = planner->plan->history;
    guint n;
    const ClewEdge *edges = clew_history_handovers_to(history, event, &n);
    for (guint i = 0; i < n; i++)
        if (!clew_history_runs_on(history, edges[i].from, own->rank))
            add_word(planner, own, CLEW_TAKES_OVER, edges[i]);
    edges = clew_history_handovers_from(history, event, &n);
    for (guint i = 0; i < n; i++)
        if (!clew_history_runs_on(history, edges[i].to, own->rank))
            add_word(planner, own, CLEW_HANDS_OVER, edges[i]);
}

void clew_planner_order_lock(ClewPlanner *planner, ClewRankPlanner *own,
                             const ClewPlannedCall *call) {
    ClewEpochStep step = call->function->epoch;
    ClewEvent event = call->arguments->sent.operation;
    if (step >= CLEW_EPOCH_LOCK && step <= CLEW_EPOCH_UNLOCK && event != CLEW_NONE)
        order_lock(planner, own, event);
}

void clew_planner_place_accesses(const ClewPlanner *planner, ClewRankPlanner *own,
                                 const GArray *stepped) {
    const ClewHistory *history = planner->plan->history;
    ClewCall first = history->calls.first[own->rank];
    g_autofree guint32 *steps = g_new0(guint32, history->calls.first[own->rank + 1] - first + 1);
    for (guint i = 0; i < stepped->len; i++)
        steps[clew_ids_get(stepped, i) - first] = i + 1;
    for (guint i = 0; i < own->plan.events->len; i++) {
        ClewEvent event = history->first[own->rank] + i;
        ClewCall call = clew_type_is_access(clew_history_type(history, event))
                            ? clew_history_timing_call(history, event)
                            : CLEW_NONE;
        if (call != CLEW_NONE && steps[call - first])
            g_array_index(own->plan.events, guint32, i) =
                clew_plan_step(&own->plan, steps[call - first] - 1)->first_item;
    }
}

void clew_planner_link_epochs(ClewPlanner *planner) {
    const ClewHistory *history = planner->plan->history;
    for (guint i = 0; i < history->handovers_in->len; i++) {
        ClewEdge edge = g_array_index(history->handovers_in, ClewEdge, i);

        clew_planner_add_need(planner, clew_history_pid(history, edge.to),
                              (ClewPlanNeed){clew_planner_item_of(planner, edge.to),
                                             clew_history_pid(history, edge.from),
                                             clew_planner_item_of(planner, edge.from)});
    }
}
