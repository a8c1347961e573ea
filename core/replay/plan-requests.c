#include "replay/plan-requests.h"

enum { MOST_UNSEEN_HANDLES = 1 << 16 };

typedef struct {
    guint32 handle;
    ClewRequest *request; /* or NULL */
    ClewWork *work;
} Found;

void clew_tracker_init(ClewTracker *tracker, ClewPlanner *planner, guint32 rank) {
    *tracker = (ClewTracker){planner, clew_planner_rank(planner, rank),
                             .works = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    clew_requests_init(&tracker->requests);
}

void clew_tracker_clear(ClewTracker *tracker) {
    if (!tracker->works)
        return;
    clew_requests_clear(&tracker->requests);
    g_clear_pointer(&tracker->works, g_hash_table_unref);
}

static guint32 number_of(const ClewRequest *request) {
    return (guint32)request->serial + 1;
}

/* A handle that no traced call gave out may first appear in a call that makes no step. */
static guint32 read_handle(ClewRequests *requests, ClewBytes *body) {
    guint32 handle = clew_bytes_index(body, requests->newest->len + MOST_UNSEEN_HANDLES);
    if (handle >= requests->newest->len)
        g_ptr_array_set_size(requests->newest, (gint)handle + 1);
    return handle;
}

guint32 clew_tracker_keep(ClewTracker *tracker, const ClewWork *work, ClewBytes *results) {
    ClewRequests *requests = &tracker->requests;
    ClewRequest *request = clew_requests_add(requests, read_handle(requests, results));
    g_hash_table_insert(tracker->works, request, g_memdup2(work, sizeof *work));
    return tracker->own->plan.n_requests = number_of(request);
}

static GArray *read_handles(ClewTracker *tracker, const ClewOpenCall *call) {
    GArray *handles = clew_ids_new();
    ClewBytes stored = call->arguments.handles;
    for (guint32 i = 0; i < call->arguments.n_handles; i++)
        clew_ids_add(handles, read_handle(&tracker->requests, &stored));
    return handles;
}

static Found find(const ClewTracker *tracker, const ClewOpenCall *call, const GArray *handles,
                  guint32 index) {
    Found found = {index < handles->len ? clew_ids_get(handles, index) : 0};
    found.request = clew_requests_find(&tracker->requests, found.handle, call->n_known);
    found.work = g_hash_table_lookup(tracker->works, found.request);
    return found;
}

static void note_awaited(ClewRankPlanner *own, const ClewWork *work) {
    if (work && work->kind == CLEW_WORK_SEND && work->start != CLEW_NONE)
        clew_plan_item(&own->plan, work->start)->treatment = CLEW_AS_GIVEN;
}

static void forget(ClewTracker *tracker, const Found *found) {
    g_hash_table_remove(tracker->works, found->request);
    clew_requests_remove(&tracker->requests, found->handle, found->request);
}

ClewWork clew_tracker_take_matched(ClewTracker *tracker, const ClewOpenCall *call) {
    g_autoptr(GArray) handles = read_handles(tracker, call);
    Found found = find(tracker, call, handles, 0);
    if (!found.work)
        return (ClewWork){.start = CLEW_NONE, .cancel = CLEW_NONE, .member = CLEW_NONE};
    ClewWork work = *found.work;
    forget(tracker, &found);
    return work;
}

void clew_force_item(ClewRankPlanner *own, guint32 item, const ClewStatus *status) {
    if (status->source < 0 || status->source > G_MAXINT32 || status->tag < 0)
        return;
    ClewItem *forced = clew_plan_item(&own->plan, item);
    forced->treatment = CLEW_FORCED;
    forced->source = (gint32)status->source;
    forced->tag = status->tag;
}

static void start(ClewTracker *tracker, ClewWork *work, guint32 index) {
    ClewRankPlanner *own = tracker->own;
    guint32 item = own->plan.items->len;
    gboolean starts = work && work->is_persistent && work->start == CLEW_NONE;
    clew_planner_add_item(
        own,
        (ClewItem){starts && work->kind == CLEW_WORK_SEND ? CLEW_UNAWAITED : CLEW_AS_GIVEN,
                   .index = index},
        starts && work->starts_with_event ? item : CLEW_NONE);
    if (!starts)
        return;
    work->start = work->pattern.start = item;
    work->cancel = CLEW_NONE;
    if (work->kind == CLEW_WORK_COLLECTIVE)
        work->member = clew_planner_join(tracker->planner, own, work->pattern);
}

/* Returns whether the work took place. */
static gboolean settle(ClewRankPlanner *own, const ClewWork *work, const ClewStatus *status) {
    gboolean was_cancelling = work->cancel != CLEW_NONE;
    if (was_cancelling && status->source == CLEW_STREAM_CANCELLED) {
        if (work->kind == CLEW_WORK_SEND || work->kind == CLEW_WORK_RECEIVE)
            clew_plan_item(&own->plan, work->start)->treatment = CLEW_DIVERTED;
        g_array_index(own->origins, guint32, work->start) = CLEW_NONE;
        return FALSE;
    }
    if (was_cancelling)
        clew_plan_item(&own->plan, work->cancel)->treatment = CLEW_SKIPPED;
    if (work->kind == CLEW_WORK_RECEIVE)
        clew_force_item(own, work->start, status);
    return TRUE;
}

static void pair_items(GHashTable *table, guint32 a, guint32 b) {
    g_hash_table_insert(table, GUINT_TO_POINTER(a), GUINT_TO_POINTER(b + 1));
    g_hash_table_insert(table, GUINT_TO_POINTER(b), GUINT_TO_POINTER(a + 1));
}

/* Sends that complete at once share a handle, so only a receive's request is known for sure. */
static void complete(ClewTracker *tracker, const Found *found, guint32 index,
                     const ClewStatus *status) {
    ClewRankPlanner *own = tracker->own;
    ClewWork *work = found->work;
    ClewItem entry = {found->handle ? CLEW_MUST_LIVE : CLEW_AS_GIVEN, .index = index};
    if (found->handle && (!work || work->kind == CLEW_WORK_OTHER ||
                          (work->kind == CLEW_WORK_MEETING && !work->pattern.is_collective)))
        entry.treatment = CLEW_MUST_WAIT;
    if (work && work->kind == CLEW_WORK_RECEIVE)
        entry = (ClewItem){CLEW_MUST_BE, number_of(found->request), .index = index};
    note_awaited(own, work);
    gboolean ends = work && work->start != CLEW_NONE && settle(own, work, status);
    guint32 item =
        clew_planner_add_item(own, entry, ends && work->ends_in_event ? work->start : CLEW_NONE);
    if (ends && work->member != CLEW_NONE)
        g_array_index(tracker->planner->plan->members, ClewMember, work->member).end = item;
    if (ends && work->is_partitioned)
        pair_items(own->partitioned, work->start, item);
    if (work)
        work->start = CLEW_NONE;
}

static void follow_completion(ClewTracker *tracker, const ClewOpenCall *call, const GArray *handles,
                              ClewBytes *results) {
    for (guint32 n = 0; results->next < results->end && n < handles->len; n++) {
        guint32 index = clew_bytes_index(results, handles->len);
        ClewStatus status = clew_read_status(results);
        if (results->damaged)
            return;
        Found found = find(tracker, call, handles, index);
        complete(tracker, &found, index, &status);
        if (found.work && !found.work->is_persistent &&
            call->stamp.site->role == CLEW_CALL_COMPLETION)
            forget(tracker, &found);
    }
}

static void follow_release(ClewTracker *tracker, const Found *found, ClewBytes *results) {
    note_awaited(tracker->own, found->work);
    if (results->next < results->end && found->work->start != CLEW_NONE) {
        clew_bytes_number(results);
        ClewStatus status = clew_read_status(results);
        settle(tracker->own, found->work, &status);
    }
    forget(tracker, found);
}

void clew_tracker_follow(ClewTracker *tracker, const ClewOpenCall *call, ClewBytes *results) {
    g_autoptr(GArray) handles = read_handles(tracker, call);
    ClewCallRole role = call->stamp.site->role;
    Found first = find(tracker, call, handles, 0);
    if (role == CLEW_CALL_START) {
        for (guint32 i = 0; i < handles->len; i++)
            start(tracker, find(tracker, call, handles, i).work, i);
    } else if (role == CLEW_CALL_COMPLETION || role == CLEW_CALL_INSPECTION) {
        follow_completion(tracker, call, handles, results);
    } else if (role == CLEW_CALL_CANCEL && first.work) {
        first.work->cancel = clew_planner_add_item(tracker->own, (ClewItem){0}, CLEW_NONE);
    } else if (first.work) {
        follow_release(tracker, &first, results);
    }
}
