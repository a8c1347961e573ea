/* What a rank was waiting for when its stream ended, and what it had left open. */
#include "base/limits.h"
#include "base/text.h"
#include "formats/stream/kinds.h"

/* Returns whether any is still open. Whether a send is the cause shows only once it is paired. */
static gboolean hang_on(ClewStream *stream, ClewOperations operations, ClewCall call) {
    gboolean found = FALSE;
    CLEW_FOREACH_OPERATION(operation, stream, operations) {
        ClewOperationKind *kind = clew_edit_kind(stream, operation);
        if (kind->state != CLEW_OPERATION_OPEN || kind->is_idle)
            continue;
        found = TRUE;
        if (operation->end != CLEW_NONE)
            continue;
        operation->end = call;
        kind->traits |= clew_stream_site(stream, call)->traits & CLEW_TRAIT_CHOSEN;
        if (!clew_kind_sends(kind) || operation->start == call)
            kind->flags |= CLEW_FLAG_PENDING;
    }
    return found;
}

static ClewOperationKind *add_pending(ClewStream *stream, ClewCall call) {
    ClewOperationKind *stand_in = clew_add_stand_in(stream, call);
    stream->operations.at[stream->operations.count - 1].end = call;
    stand_in->flags |= CLEW_FLAG_PENDING;
    return stand_in;
}

/* A call that only prepares its operations, or has missed, waits for them all the same. */
static void reopen(ClewStream *stream, const ClewOpenCall *call) {
    CLEW_FOREACH_OPERATION(operation, stream, call->operations) {
        ClewOperationKind *kind = clew_edit_kind(stream, operation);
        kind->state = CLEW_OPERATION_OPEN;
        kind->traits |= CLEW_TRAIT_STAND_IN;
        kind->takes_turn = FALSE;
        if (kind->flags != CLEW_READ && kind->flags != CLEW_ONE_SIDED)
            kind->flags = CLEW_COLLECTIVE;
    }
}

/* A request that no traced call gave out, such as a generalized one, may complete at any time. */
static void hang_call(ClewDecoder *decoder, const ClewOpenCall *call, gboolean is_poll) {
    ClewStream *stream = decoder->stream;
    const ClewSite *site = clew_stream_site(stream, call->call);
    if (site->role == CLEW_CALL_FINALIZE || site->role == CLEW_CALL_ABORT) /* the ending says so */
        return;
    if (call->flaw.kind != CLEW_BAD_NOTHING) {
        stream->ending.flawed = call->call;
        stream->ending.flaw = call->flaw;
    }
    if (is_poll)
        reopen(stream, call);
    gboolean shows = hang_on(stream, call->operations, call->call);
    gboolean has_unknown = FALSE;
    for (guint32 i = 0; i < call->n_handles; i++) {
        const ClewRequest *request = clew_request_at(decoder, call, i);
        has_unknown |= !request && clew_handle_at(call, i);
        shows |= request && hang_on(stream, request->active, call->call);
    }
    if (has_unknown || (!shows && !(is_poll && call->n_handles > 0)))
        add_pending(stream, call->call);
}

static gboolean drop_preparations(gpointer number G_GNUC_UNUSED, gpointer thread, gpointer stream) {
    const ClewStreamThread *own = thread;
    for (guint32 i = 0; i < own->open.count; i++)
        if (clew_stream_site(stream, own->open.at[i].call)->form >= CLEW_FORM_PERSISTENT)
            reopen(stream, &own->open.at[i]);
    return FALSE;
}

/* After so many, the tracer counts a miss with new arguments in another's record. */
static gboolean has_lost_polls(const ClewStream *stream) {
    guint32 n_misses = 0;
    for (ClewCall call = stream->calls.count; call-- > 0;) {
        if (clew_column_code(&stream->misses, call) != CLEW_NIL_CODE)
            n_misses++;
        else if (clew_stream_duration(stream, call) != CLEW_NIL_CODE)
            break;
    }
    return n_misses >= CLEW_MOST_DISTINCT_MISSES;
}

static gboolean needs_several(const ClewStream *stream, const ClewOpenCall *poll) {
    return poll->n_handles > 1 &&
           clew_stream_site(stream, poll->call)->function->waits != CLEW_WAITS_ANY;
}

/* A request hangs on one call only, so the polls that it alone would satisfy come first. */
static void hang_polls(ClewDecoder *decoder, const GArray *polls, gboolean has_lost) {
    ClewStream *stream = decoder->stream;
    guint64 n_polls = 0;
    for (guint i = 0; i < 2 * polls->len; i++) {
        gboolean is_second_round = i >= polls->len;
        const ClewOpenCall *poll =
            &g_array_index(polls, ClewOpenCall, is_second_round ? i - polls->len : i);
        if (needs_several(stream, poll) != is_second_round)
            continue;
        if (has_lost && n_polls == 0)
            add_pending(stream, poll->call);
        else
            hang_call(decoder, poll, TRUE);
        n_polls += (guint64)clew_column_code(&stream->misses, poll->call);
    }
    if (!stream->ending.n_polls || n_polls < stream->ending.n_polls)
        stream->ending.n_polls = n_polls;
}

/* Returns whether the thread is in a call or polls. */
static gboolean hang_thread(ClewDecoder *decoder, const ClewStreamThread *thread, gboolean may_poll,
                            gboolean has_lost) {
    ClewStream *stream = decoder->stream;
    guint32 n_open = 0;
    for (const ClewOpenCall *call = thread->open.at; call < thread->open.at + thread->open.count;
         call++) {
        n_open += clew_stream_site(stream, call->call)->role != CLEW_CALL_FINALIZE;
        hang_call(decoder, call, FALSE);
        if (thread->number == 0)
            stream->ending.main_call = clew_stream_site(stream, call->call)->call;
    }
    gboolean polls = may_poll && n_open == 0 && thread->polls->len > 0;
    if (polls)
        hang_polls(decoder, thread->polls, has_lost);
    /* Version 1 has no word of the callbacks but the calls that they make. */
    if (decoder->version == 1 && n_open > 0 && n_open < thread->open.count)
        stream->ending.ran_callbacks = FALSE;
    return n_open > 0 || polls;
}

/* Between two polls, any thread may act at any level but the lowest. `in_mpi` has the kernel's ids
 * of the threads that are in calls. */
static ClewOtherThreads judge_threads(const ClewDecoder *decoder, const ClewRecords *records,
                                      GHashTable *in_mpi) {
    enum { SINGLE = 0, MULTIPLE = 3 };
    const ClewStream *stream = decoder->stream;
    if (!decoder->mpi_threads)
        return CLEW_THREADS_UNTOLD;
    if (decoder->thread_level == SINGLE ||
        (decoder->thread_level < MULTIPLE && !stream->ending.n_polls))
        return CLEW_THREADS_STILL;
    if (!records->awake_threads || !stream->is_whole)
        return CLEW_THREADS_UNSEEN;
    for (guint i = 0; i < decoder->mpi_threads->len; i++)
        g_hash_table_add(in_mpi, GUINT_TO_POINTER(clew_ids_get(decoder->mpi_threads, i)));
    for (guint i = 0; i < records->awake_threads->len; i++)
        if (!g_hash_table_contains(in_mpi,
                                   GUINT_TO_POINTER(clew_ids_get(records->awake_threads, i))))
            return CLEW_THREADS_AWAKE;
    gint64 last_call = (gint64)((guint64)stream->time + (guint64)stream->process.calendar_offset);
    return records->looked_at >= last_call ? CLEW_THREADS_STILL : CLEW_THREADS_UNSEEN;
}

static void mark_open_requests(const ClewDecoder *decoder) {
    for (guint handle = 1; handle < decoder->newest->len; handle++) {
        for (guint32 slot = clew_ids_get(decoder->newest, handle); slot;) {
            const ClewRequest *request = &g_array_index(decoder->requests, ClewRequest, slot);
            CLEW_FOREACH_OPERATION(operation, decoder->stream, request->active)
            if (clew_stream_kind(decoder->stream, operation)->state == CLEW_OPERATION_OPEN &&
                operation->end == CLEW_NONE)
                clew_edit_kind(decoder->stream, operation)->flags |= CLEW_FLAG_OPEN;
            slot = request->older;
        }
    }
}

/* An object that was made after the stop is unknown, and so are the ranks in it. */
static void add_untraced(ClewStream *stream, const ClewLatestCall *latest, ClewCall call) {
    ClewOperationKind *stand_in = add_pending(stream, call);
    guint32 object = GUINT32_FROM_LE(latest->comm) - 1;
    if (object >= stream->objects->len)
        return;
    stand_in->object = object;
    stand_in->peer = clew_stream_world_rank(stream, clew_stream_object(stream, object),
                                            GINT32_FROM_LE(latest->peer));
    stand_in->tag = MAX(GINT32_FROM_LE(latest->tag), CLEW_STREAM_ANY);
    if (latest->role >= CLEW_CALL_RECEIVE && latest->role <= CLEW_CALL_MATCHING_PROBE) {
        stand_in->flags = CLEW_READ | CLEW_FLAG_PENDING;
        stand_in->is_wildcard = stand_in->peer == CLEW_STREAM_ANY || stand_in->tag < 0;
    }
}

static void read_latest(ClewDecoder *decoder, const ClewLatestCall *latest) {
    ClewStream *stream = decoder->stream;
    g_autofree char *name = g_strndup(latest->name, sizeof latest->name);
    ClewSite site = clew_make_site(clew_intern_text(name, -1), 0,
                                   latest->role < CLEW_N_CALL_ROLES ? latest->role : 0,
                                   latest->form < CLEW_N_FORMS ? latest->form : 0);
    site.holder = GUINT32_FROM_LE(latest->place.holder);
    site.offset = GUINT64_FROM_LE(latest->place.offset);
    site.traits |= CLEW_TRAIT_UNTRACED;
    site.unmodelled = NULL;
    gint64 time = (gint64)MIN(GUINT64_FROM_LE(latest->time), (guint64)CLEW_LATEST_TIME);
    stream->time = MAX(stream->time, time);
    decoder->thread = &(ClewStreamThread){GUINT32_FROM_LE(latest->thread) & G_MAXINT32};
    ClewCall call = clew_add_call(decoder, clew_add_site(stream, site), stream->time);
    decoder->thread = NULL;
    clew_note_lifetime(&stream->ending, &site, call);
    if (site.role == CLEW_CALL_ABORT)
        stream->ending.abort_code = GINT32_FROM_LE(latest->tag);
    else if (latest->stage != CLEW_LATEST_ENTERED)
        stream->calls.at[call].duration = 0;
    else if (site.role != CLEW_CALL_FINALIZE)
        add_untraced(stream, latest, call);
}

static int compare_latest(const void *a, const void *b) {
    return CLEW_COMPARE(GUINT64_FROM_LE(((const ClewLatestCall *)a)->time),
                        GUINT64_FROM_LE(((const ClewLatestCall *)b)->time));
}

static void read_state(ClewDecoder *decoder, ClewStreamState state, gboolean has_stopped) {
    ClewStreamEnding *ending = &decoder->stream->ending;
    ending->entered_finalize |= state.finalize_stage != CLEW_LATEST_NONE;
    ending->ran_callbacks |= state.finalize_stage > CLEW_LATEST_ENTERED;
    ending->left_finalize |= state.finalize_stage == CLEW_LATEST_RETURNED;
    qsort(state.calls, CLEW_MOST_LATEST_CALLS, sizeof *state.calls, compare_latest);
    for (int i = 0; has_stopped && i < CLEW_MOST_LATEST_CALLS; i++)
        if (state.calls[i].stage != CLEW_LATEST_NONE)
            read_latest(decoder, &state.calls[i]);
}

void clew_find_pending(ClewDecoder *decoder, const ClewRecords *records) {
    ClewStream *stream = decoder->stream;
    ClewStreamEnding *ending = &stream->ending;
    ending->ran_callbacks |= decoder->version == 1 || ending->left_finalize;
    gboolean is_over = ending->left_finalize && ending->n_sessions <= ending->n_ended_sessions;
    gboolean may_poll =
        !(ending->entered_finalize && ending->ran_callbacks) && !clew_ended_itself(records);
    g_tree_foreach(decoder->threads, drop_preparations, stream);
    gboolean has_lost = has_lost_polls(stream);
    g_autoptr(GHashTable) in_mpi = g_hash_table_new(NULL, NULL);
    for (GTreeNode *node = g_tree_node_first(decoder->threads);
         node && stream->is_whole && !is_over; node = g_tree_node_next(node)) {
        const ClewStreamThread *thread = g_tree_node_value(node);
        if (hang_thread(decoder, thread, may_poll, has_lost))
            g_hash_table_add(in_mpi, GUINT_TO_POINTER(thread->kernel_id));
    }
    ending->other_threads = judge_threads(decoder, records, in_mpi);
    if (stream->is_whole && !decoder->lost_requests)
        mark_open_requests(decoder);
    if (records->header.stop != CLEW_STOP_CUT)
        read_state(decoder, records->state, records->header.stop != CLEW_STOP_NONE);
}
