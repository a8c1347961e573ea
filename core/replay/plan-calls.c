/* Makes steps of a history's calls, and finds the item that makes each event. */
#include "replay/plan-requests.h"
#include "replay/signature.h"

/* A loop may poll for this many seconds, plus twice as long as it did, before it departs. */
enum { LEAST_PATIENCE = 3 };

#define NANOSECONDS_A_SECOND 1000000000

static ClewWork describe_work(const ClewRankPlanner *own, const ClewPlannedCall *call) {
    const ClewFunction *function = call->function;
    const ClewCallArguments *arguments = call->arguments;
    ClewWork work = {.start = CLEW_NONE, .cancel = CLEW_NONE, .member = CLEW_NONE};
    work.is_partitioned = function->form == CLEW_FORM_PARTITIONED;
    work.is_persistent = function->form >= CLEW_FORM_PERSISTENT;
    if (arguments->wanted.world_rank >= CLEW_STREAM_ANY) {
        work.kind = function->role == CLEW_CALL_EXCHANGE || work.is_partitioned ? CLEW_WORK_BLIND
                                                                                : CLEW_WORK_RECEIVE;
    } else if (function->role == CLEW_CALL_SEND && arguments->sent.world_rank >= 0) {
        work.kind = CLEW_WORK_SEND;
    } else if (arguments->instance != CLEW_NONE) {
        work.kind = CLEW_WORK_COLLECTIVE;
        work.pattern = clew_describe_member(own, function, arguments);
    }
    return work;
}

/* Preparing a persistent collective is itself one, which returns when all have come. */
static void join(const ClewTracker *tracker, const ClewPlannedCall *call, ClewWork *work,
                 guint32 item) {
    ClewMember member = work->pattern;
    member.blocks = call->function->form == CLEW_FORM_BLOCKING;
    member.start = item;
    member.end = member.blocks || work->is_persistent ? item : CLEW_NONE;
    if (member.blocks && member.kind == CLEW_COLLECTIVE_OF_NEIGHBOURS)
        member.end = clew_planner_add_item(tracker->own, (ClewItem){0}, CLEW_NONE);
    guint32 index = clew_planner_join(tracker->planner, tracker->own, member);
    work->member = work->is_persistent ? CLEW_NONE : index;
}

static void note_arrival(ClewRankPlanner *own, const ClewPlannedCall *call, const ClewWork *work) {
    const ClewEnvelope *got = &call->arguments->got;
    ClewCallRole role = call->function->role;
    guint32 item = role == CLEW_CALL_EXCHANGE ? work->start + 1 : work->start;
    ClewProbe probe = {item, call->arguments->comm, got->world_rank, got->tag};
    clew_force_item(own, item, got);
    if ((role == CLEW_CALL_PROBE || role == CLEW_CALL_MATCHING_PROBE) && probe.source >= 0)
        g_array_append_val(own->probes, probe);
}

static void follow_work(const ClewTracker *tracker, const ClewPlannedCall *call) {
    ClewRankPlanner *own = tracker->own;
    const ClewCallArguments *arguments = call->arguments;
    ClewCallRole role = call->function->role;
    gboolean blocks = call->function->form == CLEW_FORM_BLOCKING;
    ClewWork work = role == CLEW_CALL_MATCHED_RECEIVE ? clew_tracker_take_matched(tracker, call)
                                                      : describe_work(own, call);
    guint32 item = own->plan.items->len;
    if (work.start == CLEW_NONE && !work.is_persistent)
        work.start = item;
    gboolean is_open_send =
        call->function->form == CLEW_FORM_IMMEDIATE && work.kind == CLEW_WORK_SEND;
    clew_planner_add_item(own, (ClewItem){is_open_send ? CLEW_UNAWAITED : CLEW_AS_GIVEN},
                          work.start);
    if (blocks && role == CLEW_CALL_EXCHANGE)
        clew_planner_add_item(own, (ClewItem){0}, item + 1);
    if (work.kind == CLEW_WORK_COLLECTIVE)
        join(tracker, call, &work, item);
    if (blocks && work.start != CLEW_NONE)
        note_arrival(own, call, &work);
    if (arguments->request)
        clew_plan_item(&own->plan, item)->request =
            clew_tracker_keep(tracker, arguments->request, &work);
    const ClewEvent events[] = {arguments->sent.operation, arguments->wanted.operation,
                                arguments->got.operation};
    for (gsize i = 0; i < G_N_ELEMENTS(events); i++)
        clew_tracker_place(tracker, call, events[i], item, own->plan.items->len - 1);
}

/* The calls that callbacks made within this one were entered after it, and have left before it. */
static void mark_nested(const ClewRankPlanner *own, ClewPlanStep *outer, const GArray *calls,
                        ClewCall call) {
    for (guint i = calls->len; i-- > 0 && clew_ids_get(calls, i) > call;) {
        ClewPlanStep *step = clew_plan_step(&own->plan, i);
        if (step->thread != outer->thread)
            continue;
        step->flags |= CLEW_STEP_NESTED;
        outer->n_misses += step->n_misses;
        outer->patience = MAX(outer->patience, step->patience);
        step->n_misses = 0;
    }
}

static ClewPlanStep *add_step(const ClewTracker *tracker, const ClewPlannedCall *call) {
    const ClewHistory *history = tracker->planner->plan->history;
    const ClewCallSite *from = clew_call_site(&history->calls, call->call);
    gint64 polled = (clew_call_code(&history->calls, CLEW_CALLS_ENTRY, call->call) -
                     clew_planner_misses(tracker->own, call->thread)->since) /
                    NANOSECONDS_A_SECOND;
    ClewPlanStep *step =
        clew_planner_add_step(tracker->planner, tracker->own, from->call, from->site, call->thread);
    if (step->n_misses)
        step->patience = (guint16)CLAMP(LEAST_PATIENCE + 2 * polled, LEAST_PATIENCE, G_MAXUINT16);
    step->signature = clew_sign_call(call->function, call->arguments);
    const ClewComm *comm =
        g_hash_table_lookup(tracker->planner->plan->comms, GUINT_TO_POINTER(call->arguments->comm));
    if (comm && comm->has_strangers)
        step->flags |= CLEW_STEP_NAME_ONLY;
    return step;
}

/* See tracer/replay/object-table.c. */
static gboolean is_let_through(const ClewFunction *function) {
    return function == &clew_functions[CLEW_MPI_Buffer_attach] ||
           function == &clew_functions[CLEW_MPI_Win_sync] ||
           function == &clew_functions[CLEW_MPI_Win_attach] ||
           function == &clew_functions[CLEW_MPI_Win_detach];
}

static void follow_call(const ClewTracker *tracker, const ClewPlannedCall *call, GArray *stepped) {
    const ClewCalls *calls = &tracker->planner->plan->history->calls;
    ClewRankPlanner *own = tracker->own;
    ClewCallRole role = call->function->role;
    ClewPlanStep *step = add_step(tracker, call);
    own->plan.has_finished = role == CLEW_CALL_FINALIZE;
    if (call->call > own->finalize || is_let_through(call->function))
        step->flags |= CLEW_STEP_NESTED;
    mark_nested(own, step, stepped, call->call);
    clew_ids_add(stepped, call->call);
    if (clew_call_code(calls, CLEW_CALLS_OUTCOME, call->call) >= CLEW_OUTCOME_FAILED)
        step->flags |= CLEW_STEP_FAILED | CLEW_STEP_NAME_ONLY;
    else if (role >= CLEW_CALL_START && role <= CLEW_CALL_RELEASE)
        clew_tracker_follow(tracker, call);
    else
        follow_work(tracker, call);
    if (step->n_items == 0)
        clew_planner_add_item(own, (ClewItem){.index = CLEW_NO_ITEM}, CLEW_NONE);
    clew_planner_order_lock(tracker->planner, own, call);
    if (call->arguments->made)
        clew_plan_item(&own->plan, step->first_item)->made = call->arguments->made;
}

static void note_miss(ClewRankPlanner *own, const ClewCalls *calls, const ClewPlannedCall *call) {
    ClewMisses *misses = clew_planner_misses(own, call->thread);
    if (misses->count == 0)
        misses->since = clew_call_code(calls, CLEW_CALLS_ENTRY, call->call);
    misses->count += (guint64)clew_call_code(calls, CLEW_CALLS_MISSES, call->call);
}

/* The calls that have returned, in that order. */
static GArray *list_returns(const ClewHistory *history, ClewRankPlanner *own) {
    GArray *returns = g_array_new(FALSE, TRUE, sizeof(ClewCall));
    for (ClewCall call = history->calls.first[own->rank];
         call < history->calls.first[own->rank + 1]; call++) {
        guint32 place = clew_arguments_of(history->arguments, call)->n_left_before;
        if (clew_call_function(&history->calls, call)->role == CLEW_CALL_FINALIZE)
            own->finalize = MIN(own->finalize, call);
        if (place == CLEW_NONE)
            continue;
        g_array_set_size(returns, MAX(returns->len, place + 1));
        g_array_index(returns, ClewCall, place) = call;
    }
    return returns;
}

static void plan_rank(ClewPlanner *planner, ClewRankPlanner *own) {
    const ClewHistory *history = planner->plan->history;
    g_autoptr(GArray) returns = list_returns(history, own);
    GArray *stepped = own->plan.calls;
    g_autoptr(GArray) works = g_array_new(FALSE, TRUE, sizeof(ClewWork));
    ClewTracker tracker = {planner, own, works};
    for (ClewEvent event = history->first[own->rank]; event < history->first[own->rank + 1];
         event++)
        clew_ids_add(own->plan.events, CLEW_NO_ITEM);
    for (guint i = 0; i < returns->len && !own->plan.has_finished; i++) {
        ClewPlannedCall call = clew_planned_call(history, clew_ids_get(returns, i));
        if (clew_call_code(&history->calls, CLEW_CALLS_MISSES, call.call) != CLEW_NIL_CODE)
            note_miss(own, &history->calls, &call);
        else if (call.function->effect < CLEW_EFFECT_STARTS_WORLD)
            follow_call(&tracker, &call, stepped);
    }
    clew_planner_place_accesses(planner, own, stepped);
    clew_planner_mark_polls(planner, own, stepped);
}

void clew_planner_follow_calls(ClewPlanner *planner) {
    for (guint32 rank = 0; rank < planner->plan->history->n_procs; rank++)
        plan_rank(planner, clew_planner_rank(planner, rank));
}
