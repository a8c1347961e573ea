#include "replay/plan-requests.h"

/* NULL for a request that no step gave out. */
static ClewWork *find(const ClewTracker *tracker, guint32 request) {
    return request > 0 && request <= tracker->works->len
               ? &g_array_index(tracker->works, ClewWork, request - 1)
               : NULL;
}

static const ClewRequestUse *use_at(const ClewTracker *tracker, const ClewPlannedCall *call,
                                    guint32 i) {
    return clew_use_of(tracker->planner->plan->history->arguments, call->arguments, i);
}

guint32 clew_tracker_keep(const ClewTracker *tracker, guint32 request, const ClewWork *work) {
    g_array_set_size(tracker->works, MAX(tracker->works->len, request));
    *find(tracker, request) = *work;
    tracker->own->plan.n_requests = tracker->works->len;
    return request;
}

ClewWork clew_tracker_take_matched(const ClewTracker *tracker, const ClewPlannedCall *call) {
    const ClewWork *work =
        call->arguments->n_uses ? find(tracker, use_at(tracker, call, 0)->request) : NULL;
    return work ? *work : (ClewWork){.start = CLEW_NONE, .cancel = CLEW_NONE, .member = CLEW_NONE};
}

void clew_tracker_place(const ClewTracker *tracker, const ClewPlannedCall *call, ClewEvent event,
                        guint32 first_item, guint32 last_item) {
    const ClewHistory *history = tracker->planner->plan->history;
    if (event == CLEW_NONE)
        return;
    guint32 *item = &g_array_index(tracker->own->plan.events, guint32,
                                   event - history->first[tracker->own->rank]);
    if (clew_history_timing_call(history, event) == call->call)
        *item = clew_history_sends(history, event) ? first_item : last_item;
}

void clew_force_item(ClewRankPlanner *own, guint32 item, const ClewEnvelope *got) {
    if (got->rank < 0 || got->tag < 0)
        return;
    ClewItem *forced = clew_plan_item(&own->plan, item);
    forced->treatment = CLEW_FORCED;
    forced->source = got->rank;
    forced->tag = got->tag;
}

static void note_awaited(ClewRankPlanner *own, const ClewWork *work) {
    if (work && work->kind == CLEW_WORK_SEND && work->start != CLEW_NONE)
        clew_plan_item(&own->plan, work->start)->treatment = CLEW_AS_GIVEN;
}

static guint32 start(const ClewTracker *tracker, ClewWork *work, const ClewRequestUse *use) {
    ClewRankPlanner *own = tracker->own;
    gboolean starts = work && work->is_persistent && work->start == CLEW_NONE;
    guint32 item = clew_planner_add_item(
        own,
        (ClewItem){starts && work->kind == CLEW_WORK_SEND ? CLEW_UNAWAITED : CLEW_AS_GIVEN,
                   .index = use->index},
        CLEW_NONE);
    if (!starts)
        return item;
    work->start = item;
    work->cancel = CLEW_NONE;
    if (work->kind == CLEW_WORK_COLLECTIVE)
        work->member = clew_planner_join(
            tracker->planner, own,
            (ClewMember){use->instance, work->pattern.comm, .start = item, .end = CLEW_NONE});
    return item;
}

/* Returns whether the work took place. */
static gboolean settle(ClewRankPlanner *own, const ClewWork *work, const ClewEnvelope *got) {
    gboolean was_cancelling = work->cancel != CLEW_NONE;
    if (was_cancelling && got->rank == CLEW_STREAM_CANCELLED) {
        if (work->kind == CLEW_WORK_SEND || work->kind == CLEW_WORK_RECEIVE)
            clew_plan_item(&own->plan, work->start)->treatment = CLEW_DIVERTED;
        return FALSE;
    }
    if (was_cancelling)
        clew_plan_item(&own->plan, work->cancel)->treatment = CLEW_SKIPPED;
    if (work->kind == CLEW_WORK_RECEIVE)
        clew_force_item(own, work->start, got);
    return TRUE;
}

static void pair_items(GHashTable *table, guint32 a, guint32 b) {
    g_hash_table_insert(table, GUINT_TO_POINTER(a), GUINT_TO_POINTER(b + 1));
    g_hash_table_insert(table, GUINT_TO_POINTER(b), GUINT_TO_POINTER(a + 1));
}

/* Sends that complete at once share a handle, so only a receive's request is known for sure. */
static ClewItem describe_completion(const ClewWork *work, const ClewRequestUse *use) {
    if (use->is_null)
        return (ClewItem){CLEW_AS_GIVEN, .index = use->index};
    if (work && work->kind == CLEW_WORK_RECEIVE)
        return (ClewItem){CLEW_MUST_BE, use->request, .index = use->index};
    gboolean is_message = work && work->kind != CLEW_WORK_OTHER &&
                          (work->kind != CLEW_WORK_COLLECTIVE || work->pattern.is_collective);
    return (ClewItem){is_message ? CLEW_MUST_LIVE : CLEW_MUST_WAIT, .index = use->index};
}

static guint32 complete(const ClewTracker *tracker, ClewWork *work, const ClewRequestUse *use) {
    ClewRankPlanner *own = tracker->own;
    note_awaited(own, work);
    gboolean ends = work && work->start != CLEW_NONE && settle(own, work, &use->got);
    guint32 item =
        clew_planner_add_item(own, describe_completion(work, use), ends ? work->start : CLEW_NONE);
    if (ends && work->member != CLEW_NONE)
        g_array_index(tracker->planner->plan->members, ClewMember, work->member).end = item;
    if (ends && work->is_partitioned)
        pair_items(own->partitioned, work->start, item);
    if (work)
        work->start = CLEW_NONE;
    return item;
}

void clew_tracker_follow(const ClewTracker *tracker, const ClewPlannedCall *call) {
    ClewCallRole role = call->function->role;
    for (guint32 i = 0; i < call->arguments->n_uses; i++) {
        const ClewRequestUse *use = use_at(tracker, call, i);
        ClewWork *work = find(tracker, use->request);
        if (role < CLEW_CALL_CANCEL) {
            guint32 item = (role == CLEW_CALL_START ? start : complete)(tracker, work, use);
            clew_tracker_place(tracker, call, use->got.operation, item, item);
        } else if (work && role == CLEW_CALL_CANCEL) {
            work->cancel = clew_planner_add_item(tracker->own, (ClewItem){0}, CLEW_NONE);
        } else if (work) {
            note_awaited(tracker->own, work);
            if (use->got.rank != CLEW_STREAM_NO_ROOT && work->start != CLEW_NONE)
                settle(tracker->own, work, &use->got);
        }
    }
}
