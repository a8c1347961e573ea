/* Gives a last step to each thread whose trace ends before MPI_Finalize has returned. */
#include "formats/bundle/bundle.h"
#include "formats/bundle/endings.h"
#include "replay/planner.h"

#include <string.h>

static gint64 number_of(const ClewHistory *history, ClewField field, ClewEvent row, gint64 absent) {
    ClewValue value = clew_history_get(history, field, row);
    return value.kind == CLEW_INT ? value.integer : absent;
}

static gboolean has_part(ClewQuark call, const char *const *parts) {
    for (; call && *parts; parts++)
        if (strstr(clew_quark_text(call), *parts))
            return TRUE;
    return FALSE;
}

/* Other members may have got through a collective that this rank was still in. */
static void join_pending(ClewPlanner *planner, ClewRankPlanner *own, ClewEvent row) {
    static const char *const apart[] = {"MPI_Wait",         "MPI_Test",  "MPI_Request",
                                        "MPI_Start",        "Comm_free", "_create_group",
                                        "Intercomm_create", NULL};
    const ClewHistory *history = planner->plan->history;
    ClewQuark call = clew_history_quark(history, CLEW_FIELD_CALL, row);
    ClewQuark op = clew_history_quark(history, CLEW_FIELD_OP, row);
    if (!op || has_part(call, apart))
        return;
    ClewMember member =
        clew_describe_member(own, clew_history_quark(history, CLEW_FIELD_COMM, row), call, op,
                             number_of(history, CLEW_FIELD_PEER, row, CLEW_STREAM_NO_ROOT));
    clew_guess_member(own, call, &member);
    member.blocks = TRUE;
    member.start = member.end = own->plan.items->len - 1;
    if (member.kind == CLEW_COLLECTIVE_OF_NEIGHBOURS)
        member.end = clew_planner_add_item(own, (ClewItem){0}, CLEW_NONE);
    clew_planner_join(planner, own, member);
}

/* A rank that polled in vain until the run was ended has arrived with its first such poll. */
static void add_pending(ClewPlanner *planner, ClewRankPlanner *own, ClewEvent row) {
    static const char *const polls[] = {"Test",     "_test",      "Iprobe", "Improbe",
                                        "Parrived", "get_status", NULL};
    const ClewHistory *history = planner->plan->history;
    ClewQuark call = clew_history_quark(history, CLEW_FIELD_CALL, row);
    ClewPlanStep *step = clew_planner_add_unfinished(
        planner, own, call, clew_history_quark(history, CLEW_FIELD_SITE, row),
        (guint32)number_of(history, CLEW_FIELD_THREAD, row, 0));
    if (step && has_part(call, polls))
        step->n_misses = 0;
    else if (step)
        join_pending(planner, own, row);
}

static void end_threads(ClewPlanner *planner, ClewRankPlanner *own) {
    guint n;
    const ClewEvent *pending = clew_history_pending_of(planner->plan->history, own->rank, &n);
    for (guint i = 0; i < n; i++)
        add_pending(planner, own, pending[i]);
    g_autoptr(GList) threads = g_hash_table_get_keys(own->threads);
    for (const GList *thread = threads; thread; thread = thread->next)
        clew_planner_add_unfinished(planner, own, 0, 0, GPOINTER_TO_UINT(thread->data));
}

static void note_ending(ClewPlan *plan, const char *bundle, guint32 rank) {
    g_autofree char *path = clew_bundle_stream_path(bundle, rank);
    g_auto(ClewRecords) records = {0};
    const ClewStreamHeader *header = &records.header;
    gboolean is_there = clew_records_open(&records, path, NULL);

    plan->is_whole &= is_there && header->version && header->stop == CLEW_STOP_NONE;
    plan->has_died |= clew_ended_itself(&records);
}

void clew_planner_end_ranks(ClewPlanner *planner, const char *bundle) {
    ClewPlan *plan = planner->plan;
    plan->is_whole = plan->has_finished = TRUE;
    for (guint32 rank = 0; rank < plan->history->n_procs; rank++) {
        ClewRankPlanner *own = clew_planner_rank(planner, rank);
        ClewRankPlan *steps = &own->plan;
        if (!steps->has_finished) {
            plan->has_finished = FALSE;
            end_threads(planner, own);
            note_ending(plan, bundle, rank);
        }
        for (guint32 i = 0; i + 1 < steps->steps->len; i++)
            if (!(clew_plan_step(steps, i)->flags & (CLEW_STEP_UNFINISHED | CLEW_STEP_NESTED)))
                steps->n_owed = i + 1;
    }
}
