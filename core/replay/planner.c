#include "replay/planner.h"

ClewRankPlanner *clew_planner_rank(ClewPlanner *planner, guint32 rank) {
    if (rank >= planner->ranks->len)
        g_ptr_array_set_size(planner->ranks, (gint)rank + 1);
    if (planner->ranks->pdata[rank])
        return planner->ranks->pdata[rank];
    ClewRankPlanner *own = planner->ranks->pdata[rank] = g_new(ClewRankPlanner, 1);
    *own = (ClewRankPlanner){
        .plan = {.steps = g_array_new(FALSE, FALSE, sizeof(ClewPlanStep)),
                 .items = g_array_new(FALSE, FALSE, sizeof(ClewItem)),
                 .debts = g_array_new(FALSE, FALSE, sizeof(ClewDebt)),
                 .needs = g_array_new(FALSE, FALSE, sizeof(ClewPlanNeed)),
                 .events = clew_ids_new(),
                 .origins = clew_ids_new(),
                 .calls = clew_ids_new(),
                 .halt = CLEW_NO_ITEM},
        .rank = rank,
        .threads = g_hash_table_new(NULL, NULL),
        .misses = g_array_new(FALSE, TRUE, sizeof(ClewMisses)),
        .probes = g_array_new(FALSE, FALSE, sizeof(ClewProbe)),
        .partitioned = g_hash_table_new(NULL, NULL),
        .finalize = CLEW_NONE,
    };
    clew_planner_misses(own, 0);
    return own;
}

static guint32 number_thread(ClewRankPlanner *own, guint32 thread) {
    guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(own->threads, GUINT_TO_POINTER(thread)));
    if (number)
        return number - 1;
    g_array_set_size(own->misses, ++own->plan.n_threads);
    g_hash_table_insert(own->threads, GUINT_TO_POINTER(thread),
                        GUINT_TO_POINTER(own->plan.n_threads));
    return own->plan.n_threads - 1;
}

ClewMisses *clew_planner_misses(ClewRankPlanner *own, guint32 thread) {
    guint32 number = number_thread(own, thread);
    return &g_array_index(own->misses, ClewMisses, number);
}

static guint32 number_name(ClewPlanner *planner, ClewQuark name) {
    guint32 number =
        GPOINTER_TO_UINT(g_hash_table_lookup(planner->numbers, GUINT_TO_POINTER(name)));
    if (number || !name)
        return number;
    number = planner->plan->names->len;
    clew_ids_add(planner->plan->names, name);
    g_hash_table_insert(planner->numbers, GUINT_TO_POINTER(name), GUINT_TO_POINTER(number));
    return number;
}

ClewPlanStep *clew_planner_add_step(ClewPlanner *planner, ClewRankPlanner *own, ClewQuark call,
                                    ClewQuark place, guint32 thread) {
    ClewPlanStep step = {.first_item = own->plan.items->len,
                         .thread = number_thread(own, thread),
                         .place = place,
                         .name = number_name(planner, call)};
    ClewMisses *misses = &g_array_index(own->misses, ClewMisses, step.thread);
    step.n_misses = misses->count;
    misses->count = 0;
    g_array_append_val(own->plan.steps, step);
    return clew_plan_step(&own->plan, own->plan.steps->len - 1);
}

guint32 clew_planner_add_item(ClewRankPlanner *own, ClewItem item, guint32 origin) {
    clew_plan_step(&own->plan, own->plan.steps->len - 1)->n_items++;
    g_array_append_val(own->plan.items, item);
    clew_ids_add(own->plan.origins, origin);
    return own->plan.items->len - 1;
}

ClewPlanStep *clew_planner_add_unfinished(ClewPlanner *planner, ClewRankPlanner *own,
                                          ClewQuark call, ClewQuark place, guint32 thread) {
    ClewMisses *misses = clew_planner_misses(own, thread);
    if (misses->is_unfinished)
        return NULL;
    misses->is_unfinished = TRUE;
    ClewPlanStep *step = clew_planner_add_step(planner, own, call, place, thread);
    step->flags = CLEW_STEP_UNFINISHED | CLEW_STEP_NAME_ONLY;
    step->patience = step->n_misses ? G_MAXUINT16 : 0;
    clew_planner_add_item(own, (ClewItem){CLEW_AS_GIVEN}, CLEW_NONE);
    return step;
}
