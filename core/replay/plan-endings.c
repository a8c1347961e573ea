/* Gives a last step to each thread whose trace ends before MPI_Finalize has returned. */
#include "formats/bundle/bundle.h"
#include "formats/stream/records.h"
#include "history/attributes.h"
#include "replay/planner.h"

/* Other members may have got through a collective that this rank was still in. */
static void join_pending(ClewPlanner *planner, ClewRankPlanner *own, const ClewPlannedCall *call) {
    if (call->arguments->instance == CLEW_NONE)
        return;
    ClewMember member = clew_describe_member(own, call->function, call->arguments);
    member.blocks = TRUE;
    member.start = member.end = clew_plan_step(&own->plan, own->plan.steps->len - 1)->first_item;
    if (member.kind == CLEW_COLLECTIVE_OF_NEIGHBOURS && member.end == own->plan.items->len - 1)
        clew_planner_add_item(own, (ClewItem){0}, CLEW_NONE);
    member.end = own->plan.items->len - 1;
    clew_planner_join(planner, own, member);
}

/* A rank that polled in vain until the run was ended has arrived with its first such poll. A send
 * that never returned is an event all the same, and a second item stands for its return. */
static void add_unfinished(ClewPlanner *planner, ClewRankPlanner *own, ClewCall number,
                           gboolean makes_event) {
    const ClewHistory *history = planner->plan->history;
    const ClewCallSite *from = clew_call_site(&history->calls, number);
    ClewPlannedCall call = clew_planned_call(history, number);
    ClewPlanStep *step =
        clew_planner_add_unfinished(planner, own, from->call, from->site, call.thread);
    if (step && makes_event)
        clew_planner_add_item(own, (ClewItem){0}, CLEW_NONE);
    if (step && call.function->is_poll)
        step->n_misses = 0;
    else if (step)
        join_pending(planner, own, &call);
}

static void place_remaining_events(ClewPlanner *planner, ClewRankPlanner *own) {
    const ClewHistory *history = planner->plan->history;
    for (guint i = 0; i < own->plan.events->len; i++) {
        if (clew_ids_get(own->plan.events, i) != CLEW_NO_ITEM)
            continue;
        add_unfinished(planner, own,
                       clew_history_timing_call(history, history->first[own->rank] + i), TRUE);
        g_array_index(own->plan.events, guint32, i) =
            clew_plan_step(&own->plan, own->plan.steps->len - 1)->first_item;
    }
}

static void end_threads(ClewPlanner *planner, ClewRankPlanner *own) {
    const ClewHistory *history = planner->plan->history;
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, own->rank, &n);
    for (guint i = 0; i < n; i++)
        if (!clew_history_has_trait(history, pending[i], CLEW_TRAIT_UNTRACED))
            add_unfinished(planner, own,
                           clew_history_call(history, CLEW_DETAIL_END_CALL, pending[i]), FALSE);
    g_autoptr(GList) threads = g_hash_table_get_keys(own->threads);
    for (const GList *thread = threads; thread; thread = thread->next)
        clew_planner_add_unfinished(planner, own, 0, 0, GPOINTER_TO_UINT(thread->data));
}

static void note_ending(ClewPlan *plan, const ClewBundle *bundle, guint32 rank) {
    g_auto(ClewRecords) records = {0};
    const ClewStreamHeader *header = &records.header;
    gboolean is_there = bundle && clew_bundle_open_stream(bundle, rank, &records, NULL);
    plan->is_whole &= is_there && header->version && header->stop == CLEW_STOP_NONE;
    plan->has_died |= clew_ended_itself(&records);
}

void clew_planner_end_ranks(ClewPlanner *planner, const char *path) {
    ClewPlan *plan = planner->plan;
    g_autoptr(ClewBundle) bundle = clew_bundle_open(path, NULL);
    plan->has_finished = TRUE;
    plan->is_whole = !clew_diagnostics_find(plan->history->gaps, CLEW_GAP_AFTER_SLICE);
    for (guint32 rank = 0; rank < plan->history->n_procs; rank++) {
        ClewRankPlanner *own = clew_planner_rank(planner, rank);
        ClewRankPlan *steps = &own->plan;
        place_remaining_events(planner, own);
        if (!steps->has_finished) {
            plan->has_finished = FALSE;
            end_threads(planner, own);
            note_ending(plan, bundle, rank);
        }
        for (guint32 i = 0; i + 1 < steps->steps->len; i++)
            if (!(clew_plan_step(steps, i)->flags &
                  (CLEW_STEP_UNFINISHED | CLEW_STEP_NESTED | CLEW_STEP_POLLS)))
                steps->n_owed = i + 1;
    }
}
