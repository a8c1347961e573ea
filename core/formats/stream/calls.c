/* The entries and returns of calls. */
#include "formats/stream/kinds.h"

G_NO_INLINE guint32 clew_find_stack(ClewDecoder *decoder, guint32 site, guint32 context) {
    GArray *stacks = decoder->stream->stacks;
    guint64 key = (guint64)context << 32 | site;
    guint32 found = GPOINTER_TO_UINT(g_hash_table_lookup(decoder->stacks, &key));
    if (!found) {
        found = g_array_append_vals(stacks, &(ClewStreamStack){site, context}, 1)->len;
        g_hash_table_insert(decoder->stacks, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(found));
    }
    return found - 1;
}

G_ALWAYS_INLINE static inline ClewCall add_call(ClewDecoder *decoder, guint32 number, gint64 time) {
    ClewStream *stream = decoder->stream;
    ClewSite *site = &g_array_index(stream->sites, ClewSite, number);
    ClewCall call = stream->calls.count;
    if (G_UNLIKELY(site->context != decoder->thread->context)) {
        site->context = decoder->thread->context;
        site->stack = clew_find_stack(decoder, number, site->context);
    }
    site->n_calls++;
    *CLEW_APPEND(stream, stream->calls) = (ClewStreamCall){time, site->stack, CLEW_NONE};
    if (G_UNLIKELY(decoder->thread->number))
        clew_column_set_any(&stream->threads, call, clew_int(decoder->thread->number));
    if (G_UNLIKELY(stream->arguments))
        clew_arguments_add(stream->arguments);
    return call;
}

ClewCall clew_add_call(ClewDecoder *decoder, guint32 site, gint64 time) {
    return add_call(decoder, site, time);
}

void clew_note_lifetime(ClewStreamEnding *ending, const ClewSite *site, ClewCall call) {
    ending->has_world |= site->function->effect == CLEW_EFFECT_STARTS_WORLD;
    ending->n_sessions += site->function->effect == CLEW_EFFECT_STARTS_SESSION;
    ending->n_ended_sessions += site->function->effect == CLEW_EFFECT_ENDS_SESSION;
    ending->has_shmem |= site->function->is_shmem;
    ending->entered_finalize |= site->role == CLEW_CALL_FINALIZE;
    if (site->role == CLEW_CALL_ABORT)
        ending->abort = call;
}

static inline void close_call(ClewDecoder *decoder, const ClewOpenCall *call) {
    if (G_UNLIKELY(call->many_handles))
        clew_release_handles(decoder, call);
    decoder->thread->open.count--;
}

static void make_void(ClewStream *stream, const ClewOpenCall *call) {
    CLEW_FOREACH_OPERATION(operation, stream, call->operations) {
        if (operation->start != call->call ||
            clew_stream_kind(stream, operation)->state != CLEW_OPERATION_OPEN)
            continue;
        clew_edit_kind(stream, operation)->state = CLEW_OPERATION_VOID;
        clew_share_kind(stream, operation);
    }
}

/* Untraced, the thread would have come here sooner. Entries stay in their order. */
G_NO_INLINE static gint64 discount_overhead(ClewDecoder *decoder) {
    const ClewStream *stream = decoder->stream;
    ClewStreamThread *thread = decoder->thread;
    gint64 previous =
        stream->calls.count ? stream->calls.at[stream->calls.count - 1].entry : stream->time;
    gint64 time = MAX(stream->time - thread->overhead, MAX(thread->returned, previous));
    thread->overhead = 0;
    return time;
}

static inline void enter_call(ClewDecoder *decoder, ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    guint32 number = clew_bytes_index(body, stream->sites->len);
    if (body->damaged)
        return;
    const ClewSite *site = &g_array_index(stream->sites, ClewSite, number);
    ClewOpenCall *call = CLEW_APPEND(stream, decoder->thread->open);
    call->call =
        add_call(decoder, number,
                 G_UNLIKELY(decoder->thread->overhead) ? discount_overhead(decoder) : stream->time);
    call->site = number;
    call->operations = (ClewOperations){stream->operations.count};
    call->n_objects = stream->objects->len;
    call->n_handles = 0;
    call->many_handles = NULL;
    call->flaw.kind = CLEW_BAD_NOTHING;
    clew_read_arguments(decoder, call, body);
    stream->ending.fault.holder = 0;
    if (G_UNLIKELY(body->damaged))
        make_void(stream, call);
    else if (G_UNLIKELY(site->role > CLEW_CALL_COLLECTIVE || site->role == CLEW_CALL_TIMED))
        clew_note_lifetime(&stream->ending, site, call->call);
}

G_ALWAYS_INLINE static inline ClewStatus
read_own_status(const ClewStream *stream, const ClewOpenCall *call, ClewBytes *body) {
    ClewStatus status = clew_read_status(body);
    ClewCallArguments *kept = clew_kept_arguments(stream, call->call);
    guint32 last = call->operations.first + call->operations.count - 1;
    if (kept && call->operations.count && !body->damaged) {
        const ClewStreamObject *comm = clew_stream_object(
            stream, clew_stream_kind(stream, &stream->operations.at[last])->object);
        kept->got = (ClewEnvelope){(gint32)CLAMP(status.source, G_MININT32, G_MAXINT32), status.tag,
                                   clew_stream_world_rank(stream, comm, status.source), last};
    }
    return status;
}

/* A plain probe is no operation, but the receive that takes its message will refer to it. */
G_NO_INLINE static void read_probed(ClewDecoder *decoder, const ClewOpenCall *call,
                                    ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    ClewOperation *operation = &stream->operations.at[call->operations.first];
    ClewOperationKind *probe = clew_edit_kind(stream, operation);
    ClewStatus status = read_own_status(stream, call, body);
    clew_apply_status(stream, probe, &status);
    if (!(probe->traits & CLEW_TRAIT_STAND_IN)) {
        clew_set_probe(stream, operation, call->call);
        clew_keep_request(decoder, call, body);
        return;
    }
    ClewProbeResult result = {{(guint32)probe->peer, 0, (guint64)probe->tag, probe->object},
                              call->call,
                              stream->operations.count,
                              probe->traits & (guint16)~CLEW_TRAIT_STAND_IN};
    probe->state = CLEW_OPERATION_VOID;
    if (probe->peer >= 0)
        g_array_append_val(decoder->probes, result);
    clew_share_kind(stream, operation);
}

/* Version 1 does not say, but the newest is the one unless another thread has made that. */
G_NO_INLINE static void read_made(ClewDecoder *decoder, const ClewOpenCall *call, ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    guint32 n = stream->objects->len;
    guint32 made = decoder->version > 1 ? clew_bytes_index(body, n + 1)
                   : n > call->n_objects && g_tree_nnodes(decoder->threads) == 1 ? n
                                                                                 : 0;
    if (!made)
        return;
    ClewOperationKind *creation =
        clew_edit_kind(stream, &stream->operations.at[call->operations.first]);
    ClewExtra extra = *clew_stream_extra(stream, creation);
    extra.made = made - 1;
    if (clew_stream_site(stream, call->call)->function->scope > CLEW_OVER_OBJECT) {
        extra.lane = CLEW_LANE_MAKING;
        creation->flags |= CLEW_FLAG_IN_INSTANCE;
        creation->takes_turn = TRUE;
    }
    clew_set_extra(stream, creation, &extra);
}

static inline void read_results(ClewDecoder *decoder, const ClewOpenCall *call, ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    const ClewSite *site = &g_array_index(stream->sites, ClewSite, call->site);
    if (site->role == CLEW_CALL_PROBE || site->role == CLEW_CALL_MATCHING_PROBE) {
        read_probed(decoder, call, body);
    } else if (G_UNLIKELY(site->role >= CLEW_CALL_REMOTE_ACCESS)) {
        clew_read_access_results(decoder, call, body);
    } else if (site->form != CLEW_FORM_BLOCKING) {
        clew_keep_request(decoder, call, body);
    } else if (site->role == CLEW_CALL_COMPLETION || site->role == CLEW_CALL_INSPECTION) {
        clew_complete_requests(decoder, call, body);
    } else if (site->role >= CLEW_CALL_RECEIVE && site->role <= CLEW_CALL_MATCHED_RECEIVE) {
        ClewStatus status = read_own_status(stream, call, body);
        if (!body->damaged)
            clew_complete_operations(decoder, call->operations, call, &status);
    } else if (site->role == CLEW_CALL_CANCEL) {
        clew_cancel_request(decoder, call);
    } else if (site->role == CLEW_CALL_RELEASE) {
        clew_free_request(decoder, call, body);
    } else if (site->role != CLEW_CALL_START) {
        clew_complete_operations(decoder, call->operations, call, NULL);
    }
    if (G_UNLIKELY(site->role == CLEW_CALL_CREATION))
        read_made(decoder, call, body);
    else if (G_UNLIKELY(site->role == CLEW_CALL_FINALIZE))
        stream->ending.left_finalize = TRUE;
}

/* The innermost call of the thread, which has now returned; or NULL. */
G_ALWAYS_INLINE static inline const ClewOpenCall *return_from_call(ClewDecoder *decoder,
                                                                   ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    if (G_UNLIKELY(body->damaged || decoder->thread->open.count == 0)) {
        body->damaged = TRUE;
        return NULL;
    }
    const ClewOpenCall *call = &decoder->thread->open.at[decoder->thread->open.count - 1];
    ClewStreamCall *row = &stream->calls.at[call->call];
    gint64 duration = stream->time - row->entry;
    decoder->thread->returned = stream->time;
    if (G_LIKELY(duration < CLEW_NONE))
        row->duration = (guint32)duration;
    else
        clew_column_set_any(&stream->long_durations, call->call, clew_int(duration));
    if (G_UNLIKELY(stream->calls.count > call->call + 1))
        clew_column_set_any(&stream->overlaps, call->call,
                            clew_int(stream->calls.count - call->call - 1));
    ClewCallArguments *kept = clew_kept_arguments(stream, call->call);
    if (kept) {
        kept->n_left_before = decoder->n_leaves++;
        clew_keep_offers(decoder, call, kept);
    }
    return call;
}

static inline void leave_call(ClewDecoder *decoder, ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    guint64 outcome = clew_bytes_number(body);
    const ClewOpenCall *call = return_from_call(decoder, body);
    if (!call)
        return;
    if (G_UNLIKELY(outcome != CLEW_OUTCOME_DONE)) {
        clew_column_set_any(&stream->outcomes, call->call,
                            clew_int((gint64)MIN(outcome, G_MAXINT32)));
        stream->n_errors++;
    }
    if (G_LIKELY(outcome < CLEW_OUTCOME_FAILED)) {
        read_results(decoder, call, body);
    } else {
        make_void(stream, call);
        decoder->lost_requests |= call->n_handles > 0;
    }
    close_call(decoder, call);
    if (G_UNLIKELY(decoder->thread->polls->len > 0))
        g_array_set_size(decoder->thread->polls, 0);
}

G_NO_INLINE static void miss_call(ClewDecoder *decoder, ClewBytes *body) {
    guint64 count = clew_bytes_fixed(body);
    const ClewOpenCall *call = return_from_call(decoder, body);
    if (!call)
        return;
    make_void(decoder->stream, call);
    clew_column_set(&decoder->stream->misses, call->call, clew_int((gint64)(count & G_MAXINT64)));
    if (count > 1) {
        g_array_append_vals(decoder->thread->polls, call, 1);
        if (call->many_handles)
            g_array_ref(call->many_handles);
    }
    close_call(decoder, call);
}

ClewRecord clew_read_calls(ClewDecoder *decoder, ClewBytes *rest, ClewBytes *restrict body) {
    ClewBytes records = *rest;
    ClewRecord type;
    while (((type = clew_bytes_record(&records, body)) >= CLEW_RECORD_ENTER &&
            type <= CLEW_RECORD_MISS) ||
           type == CLEW_RECORD_DATA) {
        if (type != CLEW_RECORD_DATA)
            decoder->stream->time =
                clew_stream_clock_advance(&decoder->clock, clew_bytes_number(body));
        if (type == CLEW_RECORD_DATA)
            clew_read_data(decoder, body);
        else if (type == CLEW_RECORD_ENTER)
            enter_call(decoder, body);
        else if (type == CLEW_RECORD_LEAVE)
            leave_call(decoder, body);
        else
            miss_call(decoder, body);
        if (G_UNLIKELY(body->damaged || decoder->stream->error))
            break;
    }
    *rest = records;
    return body->damaged || decoder->stream->error ? CLEW_RECORD_END : type;
}
