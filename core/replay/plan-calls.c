/* Makes steps of a bundle's calls while it is read, and finds the item that makes each event. */
#include "replay/plan-requests.h"
#include "replay/signature.h"

/* A loop may poll for this many seconds, plus twice as long as it did, before it departs. */
enum { LEAST_PATIENCE = 3 };

#define NANOSECONDS_A_SECOND 1000000000

typedef struct {
    ClewPlanner *planner;
    ClewLocalRanks *locals;
    /* The rest is of the rank at hand. */
    ClewTracker tracker;
    GArray *leaves; /* by step: the index of its leave record */
    guint32 n_comms;
    guint32 last_placed; /* an item */
} Reader;

static ClewRankPlanner *turn_to(Reader *reader, const ClewStream *stream) {
    if (!reader->tracker.works || reader->tracker.own->rank != stream->rank) {
        clew_tracker_clear(&reader->tracker);
        clew_tracker_init(&reader->tracker, reader->planner, stream->rank);
        g_array_set_size(reader->leaves, 0);
        reader->n_comms = 0;
        reader->last_placed = CLEW_NONE;
    }
    return reader->tracker.own;
}

static gboolean is_call(const ClewOpenCall *call, const char *prefix) {
    ClewQuark name = call->stamp.site->call;
    return name && g_str_has_prefix(clew_quark_text(name), prefix);
}

/* The newest of those that the stream has defined since this was last asked, or NULL. */
static const ClewRankComm *take_new_comm(Reader *reader, const ClewStream *stream) {
    guint32 n_known = reader->n_comms;
    reader->n_comms = clew_rank_comms_count(stream->comms);
    return reader->n_comms > n_known ? clew_rank_comms_at(stream->comms, reader->n_comms - 1)
                                     : NULL;
}

static void note_neighbours(ClewRankPlanner *own, const ClewRankComm *comm) {
    if (g_hash_table_contains(own->sources, GUINT_TO_POINTER(comm->name)))
        return;
    GArray *sources = clew_ids_new();
    for (guint i = 0; i < comm->sources->len; i++) {
        gint32 source = clew_comm_world_rank(comm, clew_ids_get(comm->sources, i));
        if (source >= 0)
            clew_ids_add(sources, (guint32)source);
    }
    g_hash_table_insert(own->sources, GUINT_TO_POINTER(comm->name), sources);
}

static void describe_collective(ClewRankPlanner *own, const ClewOpenCall *call, ClewWork *work) {
    const ClewSite *site = call->stamp.site;
    const ClewMessage *sent = &call->arguments.sent;
    work->kind = CLEW_WORK_COLLECTIVE;
    work->pattern = clew_describe_member(own, sent->comm->name, site->call, site->op, sent->peer);
    work->starts_with_event = site->role == CLEW_CALL_MULTICAST && work->pattern.is_root;
    work->ends_in_event = !work->starts_with_event && !work->pattern.is_idle;
    if (work->pattern.kind == CLEW_COLLECTIVE_OF_NEIGHBOURS)
        note_neighbours(own, sent->comm);
}

/* Some calls meet on the communicator that they make, rather than on the one that they name. */
static void describe_creation(ClewRankPlanner *own, const ClewOpenCall *call,
                              const ClewRankComm *made, ClewWork *work) {
    const ClewRankComm *named = call->arguments.sent.comm;
    gboolean meets_on_made = is_call(call, "MPI_Comm_create_group") ||
                             is_call(call, "MPI_Comm_create_from_group") ||
                             is_call(call, "MPI_Intercomm_create");
    if (is_call(call, "MPI_Comm_free") || (meets_on_made && (!made || made == named)))
        return;
    work->kind = CLEW_WORK_COLLECTIVE;
    work->pattern = (ClewMember){meets_on_made ? made->name : named->name,
                                 meets_on_made ? CLEW_LANE_MADE : CLEW_LANE_SHARED,
                                 .call = call->stamp.site->call};
    if (is_call(call, "MPI_File_") || is_call(call, "MPI_Win_"))
        clew_ids_add(is_call(call, "MPI_File_") ? own->files : own->windows, named->name);
}

static ClewWork describe_work(ClewRankPlanner *own, const ClewOpenCall *call,
                              const ClewRankComm *made) {
    const ClewSite *site = call->stamp.site;
    ClewCallRole role = site->role;
    ClewWork work = {.start = CLEW_NONE, .cancel = CLEW_NONE, .member = CLEW_NONE};
    work.is_partitioned = site->form == CLEW_FORM_PARTITIONED;
    work.is_persistent = work.is_partitioned || site->form == CLEW_FORM_PERSISTENT;
    if (call->arguments.wanted.comm && call->arguments.wanted.peer >= CLEW_STREAM_ANY) {
        work.kind =
            role == CLEW_CALL_EXCHANGE || work.is_partitioned ? CLEW_WORK_BLIND : CLEW_WORK_RECEIVE;
        work.ends_in_event = role != CLEW_CALL_PROBE;
    } else if (role == CLEW_CALL_SEND && call->arguments.sent.peer >= 0) {
        work.kind = CLEW_WORK_SEND;
        work.starts_with_event = TRUE;
    } else if (role == CLEW_CALL_MULTICAST || role == CLEW_CALL_COLLECTIVE) {
        describe_collective(own, call, &work);
    } else if (role == CLEW_CALL_CREATION) {
        describe_creation(own, call, made, &work);
    } else if (role == CLEW_CALL_TIMED && clew_guess_member(own, site->call, &work.pattern)) {
        work.kind = CLEW_WORK_COLLECTIVE;
    }
    return work;
}

/* Preparing a persistent collective is itself a collective, which gives its starts a lane. MPI has
 * no way round one of them. */
static void prepare_collectives(Reader *reader, ClewWork *work, guint32 item) {
    ClewMember *pattern = &work->pattern;
    *pattern = (ClewMember){pattern->comm, .start = item, .end = item, .call = pattern->call};
    guint32 member = clew_planner_join(reader->planner, reader->tracker.own, *pattern);
    pattern->end = CLEW_NONE;
    if (member != CLEW_NONE)
        pattern->lane = CLEW_LANE_PERSISTENT +
                        g_array_index(reader->planner->plan->members, ClewMember, member).turn;
}

static void join(Reader *reader, const ClewOpenCall *call, ClewWork *work, guint32 item) {
    ClewRankPlanner *own = reader->tracker.own;
    ClewMember *member = &work->pattern;
    member->blocks = call->stamp.site->form == CLEW_FORM_BLOCKING;
    member->start = item;
    member->end = member->blocks ? item : CLEW_NONE;
    if (member->blocks && member->kind == CLEW_COLLECTIVE_OF_NEIGHBOURS)
        member->end = clew_planner_add_item(own, (ClewItem){0}, CLEW_NONE);
    work->member = clew_planner_join(reader->planner, own, *member);
}

static void note_probe(ClewRankPlanner *own, const ClewOpenCall *call, guint32 item,
                       const ClewStatus *status) {
    const ClewMessage *wanted = &call->arguments.wanted;
    gint32 source = clew_comm_world_rank(wanted->comm, status->source);
    ClewProbe probe = {item, wanted->comm->name, source, status->tag};
    if (source >= 0)
        g_array_append_val(own->probes, probe);
}

static void note_arrival(ClewRankPlanner *own, const ClewOpenCall *call, const ClewWork *work,
                         ClewBytes *results) {
    ClewCallRole role = call->stamp.site->role;
    ClewStatus status = clew_read_status(results);
    guint32 item = role == CLEW_CALL_EXCHANGE ? work->start + 1 : work->start;
    if (results->damaged)
        return;
    clew_force_item(own, item, &status);
    if (role == CLEW_CALL_PROBE || role == CLEW_CALL_MATCHING_PROBE)
        note_probe(own, call, item, &status);
}

static void follow_work(Reader *reader, const ClewOpenCall *call, const ClewRankComm *made,
                        ClewBytes *results) {
    ClewRankPlanner *own = reader->tracker.own;
    const ClewSite *site = call->stamp.site;
    gboolean blocks = site->form == CLEW_FORM_BLOCKING;
    ClewWork work = site->role == CLEW_CALL_MATCHED_RECEIVE
                        ? clew_tracker_take_matched(&reader->tracker, call)
                        : describe_work(own, call, made);
    guint32 item = own->plan.items->len;
    if (work.start == CLEW_NONE && !work.is_persistent)
        work.start = item;
    gboolean is_open_send = site->form == CLEW_FORM_IMMEDIATE && work.kind == CLEW_WORK_SEND;
    clew_planner_add_item(own, (ClewItem){is_open_send ? CLEW_UNAWAITED : CLEW_AS_GIVEN},
                          work.start);
    if (blocks && site->role == CLEW_CALL_EXCHANGE)
        clew_planner_add_item(own, (ClewItem){0}, item + 1);
    if (work.kind == CLEW_WORK_COLLECTIVE && work.is_persistent)
        prepare_collectives(reader, &work, item);
    else if (work.kind == CLEW_WORK_COLLECTIVE)
        join(reader, call, &work, item);
    if (blocks && (call->arguments.wanted.comm || work.kind == CLEW_WORK_RECEIVE))
        note_arrival(own, call, &work, results);
    if (!blocks || site->role == CLEW_CALL_MATCHING_PROBE)
        clew_plan_item(&own->plan, item)->request =
            clew_tracker_keep(&reader->tracker, &work, results);
}

/* The calls that callbacks made within this one have left before it. */
static void mark_nested(const Reader *reader, ClewPlanStep *outer, guint64 entered) {
    for (guint i = reader->leaves->len;
         i-- > 0 && g_array_index(reader->leaves, guint64, i) > entered;) {
        ClewPlanStep *step = clew_plan_step(&reader->tracker.own->plan, i);
        if (step->thread != outer->thread)
            continue;
        step->flags |= CLEW_STEP_NESTED;
        outer->n_misses += step->n_misses;
        outer->patience = MAX(outer->patience, step->patience);
        step->n_misses = 0;
    }
}

static ClewPlanStep *add_step(Reader *reader, const ClewStream *stream, const ClewOpenCall *call) {
    const ClewCallStamp *stamp = &call->stamp;
    ClewRankPlanner *own = reader->tracker.own;
    gint64 polled =
        (stamp->time - clew_planner_misses(own, stamp->thread)->since) / NANOSECONDS_A_SECOND;
    ClewPlanStep *step = clew_planner_add_step(reader->planner, own, stamp->site->call,
                                               stamp->site->place, stamp->thread);
    if (step->n_misses)
        step->patience = (guint16)CLAMP(LEAST_PATIENCE + 2 * polled, LEAST_PATIENCE, G_MAXUINT16);
    if (!clew_sign_call(reader->locals, call, &step->signature))
        step->flags |= CLEW_STEP_NAME_ONLY;
    if (stamp->site->role == CLEW_CALL_FINALIZE)
        own->plan.has_finished = TRUE;
    else if (stream->entered_finalize)
        step->flags |= CLEW_STEP_NESTED;
    mark_nested(reader, step, stamp->entered);
    g_array_append_val(reader->leaves, stamp->left);
    return step;
}

static void on_left(gpointer data, const ClewStream *stream, const ClewOpenCall *call,
                    guint64 outcome, ClewBytes results) {
    Reader *reader = data;
    ClewRankPlanner *own = turn_to(reader, stream);
    ClewCallRole role = call->stamp.site->role;
    const ClewRankComm *made = take_new_comm(reader, stream);
    if (stream->left_finalize || (role == CLEW_CALL_CREATION && is_call(call, "MPI_Init")) ||
        (role == CLEW_CALL_UNMODELLED && is_call(call, "MPI_Session_init")))
        return;
    ClewPlanStep *step = add_step(reader, stream, call);
    if (outcome >= CLEW_OUTCOME_FAILED)
        step->flags |= CLEW_STEP_FAILED | CLEW_STEP_NAME_ONLY;
    else if (role >= CLEW_CALL_START && role <= CLEW_CALL_RELEASE)
        clew_tracker_follow(&reader->tracker, call, &results);
    else
        follow_work(reader, call, made, &results);
    if (step->n_items == 0)
        clew_planner_add_item(own, (ClewItem){.index = CLEW_NO_ITEM}, CLEW_NONE);
    /* Once there are threads, the newest may be another's. */
    if (role == CLEW_CALL_CREATION && made && made != call->arguments.sent.comm &&
        !stream->has_threads)
        clew_plan_item(&own->plan, step->first_item)->made = made->name;
}

static void on_missed(gpointer data, const ClewStream *stream, const ClewOpenCall *call,
                      guint64 count) {
    ClewMisses *misses = clew_planner_misses(turn_to(data, stream), call->stamp.thread);
    if (misses->count == 0)
        misses->since = call->stamp.time;
    misses->count += count;
}

/* A send that never returned is an event all the same. A second item stands for its return. */
static guint32 place_unfinished(Reader *reader, const ClewOperation *operation) {
    ClewRankPlanner *own = reader->tracker.own;
    const ClewCallStamp *stamp = &operation->start;
    const ClewSite *site = stamp->site;
    if (!clew_planner_add_unfinished(reader->planner, own, site->call, site->place, stamp->thread))
        return own->plan.items->len - 1;
    guint32 item = clew_planner_add_item(own, (ClewItem){0}, CLEW_NONE) - 1;
    if (operation->in_group && site->role == CLEW_CALL_MULTICAST) {
        ClewMember root = clew_describe_member(own, operation->message.comm->name, site->call,
                                               site->op, own->rank);
        root.start = item;
        root.end = item + 1;
        root.blocks = TRUE;
        clew_planner_join(reader->planner, own, root);
    }
    return item;
}

static const ClewPlanStep *find_step(const Reader *reader, guint64 left) {
    guint low = 0;
    for (guint high = reader->leaves->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(reader->leaves, guint64, middle) < left)
            low = middle + 1;
        else
            high = middle;
    }
    return low < reader->leaves->len ? clew_plan_step(&reader->tracker.own->plan, low) : NULL;
}

/* The events of a call on several requests come one after another, in the order of its items. */
static guint32 next_with_event(const Reader *reader, const ClewPlanStep *step) {
    guint32 last = step->first_item + step->n_items - 1;
    guint32 item = reader->last_placed;
    item = item >= step->first_item && item < last ? item + 1 : step->first_item;
    while (item < last && clew_ids_get(reader->tracker.own->origins, item) == CLEW_NONE)
        item++;
    return item;
}

static void on_placed(gpointer data, const ClewStream *stream, const ClewOperation *operation,
                      guint32 position G_GNUC_UNUSED) {
    Reader *reader = data;
    ClewRankPlanner *own = turn_to(reader, stream);
    gboolean sends = clew_operation_sends(operation);
    const ClewPlanStep *step =
        find_step(reader, sends ? operation->start.left : operation->end.left);
    if (!step)
        reader->last_placed = place_unfinished(reader, operation);
    else if (step->signature.shape == CLEW_SHAPE_REQUESTS)
        reader->last_placed = next_with_event(reader, step);
    else
        reader->last_placed = step->first_item + (sends ? 0 : step->n_items - 1);
    clew_ids_add(own->plan.events, reader->last_placed);
}

gboolean clew_planner_read_calls(ClewPlanner *planner, const char *bundle,
                                 const ClewProgress *progress, GError **error) {
    g_autoptr(GHashTable) locals = clew_local_ranks_new();
    g_autoptr(GArray) leaves = g_array_new(FALSE, FALSE, sizeof(guint64));
    Reader reader = {planner, locals, .leaves = leaves};
    ClewWatcher watcher = {
        .left = on_left, .missed = on_missed, .placed = on_placed, .data = &reader};
    planner->plan->history = clew_bundle_read_watched(bundle, &watcher, progress, error);
    clew_tracker_clear(&reader.tracker);
    return planner->plan->history != NULL;
}
