/* Follows requests and matched messages, from the calls that hand them out to those that end them.
 */
#include "base/limits.h"
#include "formats/stream/kinds.h"

/* How many receives and sends a channel has had prepared with partitions. */
typedef struct {
    ClewChannel channel;
    guint32 n_prepared[2];
} Lane;

static inline ClewRequest *request_in(const ClewDecoder *decoder, guint32 slot) {
    return &g_array_index(decoder->requests, ClewRequest, slot);
}

/* Each handle is at most one more than any before. */
G_ALWAYS_INLINE static inline guint32 read_handle(ClewDecoder *decoder, ClewBytes *body) {
    guint32 handle = clew_bytes_index(body, decoder->newest->len + 1);
    if (G_UNLIKELY(handle == decoder->newest->len))
        clew_ids_add(decoder->newest, 0);
    return handle;
}

/* A call that is still open keeps the list that it was given. */
static GArray *edit_array(ClewDecoder *decoder, guint32 number, guint32 count) {
    GArray **array = &decoder->arrays[number];
    if (!*array || decoder->n_array_users[number] > 0) {
        g_autoptr(GArray) old = *array;
        *array = g_array_new(FALSE, TRUE, sizeof(guint32));
        if (old)
            g_array_append_vals(*array, old->data, old->len);
    }
    decoder->n_array_users[number] = 1;
    return g_array_set_size(*array, MAX((*array)->len, count));
}

G_NO_INLINE static GArray *read_changes(ClewDecoder *decoder, guint32 count, ClewBytes *body) {
    guint32 number = clew_bytes_index(body, CLEW_N_REQUEST_ARRAYS);
    GArray *array = edit_array(decoder, number, count);
    for (guint32 n = clew_bytes_count(body), index = 0; n > 0 && !body->damaged; n--) {
        index += clew_bytes_index(body, count - index);
        g_array_index(array, guint32, index) = read_handle(decoder, body);
    }
    return g_array_ref(array);
}

void clew_read_handles(ClewDecoder *decoder, ClewOpenCall *call, ClewBytes *body) {
    guint64 age = clew_bytes_number(body);
    call->n_known = decoder->n_requests - MIN(age, decoder->n_requests);
    guint32 count = call->n_handles = decoder->version == 1
                                          ? clew_bytes_count(body)
                                          : clew_bytes_index(body, CLEW_LONGEST_LIST + 1);
    if (G_LIKELY(count <= CLEW_LONGEST_PLAIN_LIST)) {
        for (guint32 i = 0; i < count; i++)
            call->few_handles[i] = read_handle(decoder, body);
    } else if (decoder->version > 1) {
        call->many_handles = read_changes(decoder, count, body);
    } else {
        call->many_handles = clew_ids_new();
        for (guint32 i = 0; i < count; i++)
            clew_ids_add(call->many_handles, read_handle(decoder, body));
    }
}

void clew_release_handles(ClewDecoder *decoder, const ClewOpenCall *call) {
    for (int i = 0; i < CLEW_N_REQUEST_ARRAYS; i++)
        decoder->n_array_users[i] -= decoder->arrays[i] == call->many_handles;
    g_array_unref(call->many_handles);
}

void clew_read_array(ClewDecoder *decoder, ClewBytes *body) {
    guint32 count = clew_bytes_index(body, CLEW_LONGEST_LIST + 1);
    clew_release_handles(decoder,
                         &(ClewOpenCall){.many_handles = read_changes(decoder, count, body)});
}

/* The place that holds the newest request with this handle that the call can have known, or 0. */
static inline guint32 *find_link(const ClewDecoder *decoder, const ClewOpenCall *call,
                                 guint32 index) {
    guint32 *link = &g_array_index(decoder->newest, guint32, clew_handle_at(call, index));
    while (*link && request_in(decoder, *link)->serial > call->n_known)
        link = &request_in(decoder, *link)->older;
    return link;
}

ClewRequest *clew_request_at(const ClewDecoder *decoder, const ClewOpenCall *call, guint32 index) {
    guint32 slot = *find_link(decoder, call, index);
    return slot ? request_in(decoder, slot) : NULL;
}

static inline void forget(ClewDecoder *decoder, guint32 *link) {
    guint32 slot = *link;
    *link = request_in(decoder, slot)->older;
    request_in(decoder, slot)->older = decoder->free_request;
    decoder->free_request = slot;
}

/* `status` may be NULL. */
G_NO_INLINE static void keep_use(const ClewDecoder *decoder, const ClewOpenCall *call,
                                 guint32 index, const ClewStatus *status) {
    ClewArguments *arguments = decoder->stream->arguments;
    ClewCallArguments *kept = clew_arguments_of(arguments, call->call);
    const ClewRequest *request = clew_request_at(decoder, call, index);
    ClewRequestUse use = {index, request ? (guint32)request->serial : 0,
                          clew_handle_at(call, index) == 0, .got = clew_no_envelope};
    if (status)
        use.got =
            (ClewEnvelope){(gint32)CLAMP(status->source, G_MININT32, G_MAXINT32), status->tag};
    use.got.operation = request && request->active.count
                            ? request->active.first + request->active.count - 1
                            : CLEW_NONE;
    if (kept->n_uses++ == 0)
        kept->first_use = arguments->uses->len;
    g_array_append_val(arguments->uses, use);
}

void clew_keep_offers(const ClewDecoder *decoder, const ClewOpenCall *call,
                      ClewCallArguments *kept) {
    const ClewFunction *function = clew_stream_site(decoder->stream, call->call)->function;
    GArray *offers = decoder->stream->arguments->offers;
    kept->n_requests = call->n_handles;
    kept->first_offer = offers->len;
    if (!function->is_poll && function->waits != CLEW_WAITS_ANY)
        return;
    for (guint32 i = 0; i < call->n_handles && kept->n_offers < CLEW_MOST_OFFERS; i++) {
        if (clew_handle_at(call, i) == 0)
            continue;
        const ClewRequest *request = clew_request_at(decoder, call, i);
        if (request && request->is_persistent && !request->active.count)
            continue;
        g_array_append_vals(offers, (&(ClewOffer){i, request ? (guint32)request->serial : 0}), 1);
        kept->n_offers++;
    }
}

static inline void note_use(const ClewDecoder *decoder, const ClewOpenCall *call, guint32 index,
                            const ClewStatus *status) {
    if (G_UNLIKELY(decoder->stream->arguments))
        keep_use(decoder, call, index, status);
}

/* The probe has started the operation; this call only says where the data goes. */
void clew_read_matched(ClewDecoder *decoder, ClewOpenCall *call, ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    call->n_known = decoder->n_requests;
    call->few_handles[0] = read_handle(decoder, body);
    guint32 *link = find_link(decoder, call, 0);
    if (*link && !body->damaged) {
        note_use(decoder, call, 0, NULL);
        call->operations = request_in(decoder, *link)->active;
        forget(decoder, link);
    }
    if (call->operations.count)
        *CLEW_APPEND(stream, decoder->detours) =
            (ClewDetour){call->call, 0, call->operations.first};
    clew_read_amount(stream, body,
                     call->operations.count
                         ? clew_edit_kind(stream, &stream->operations.at[call->operations.first])
                         : &(ClewOperationKind){0},
                     call);
}

void clew_start_requests(ClewDecoder *decoder, const ClewOpenCall *call) {
    ClewStream *stream = decoder->stream;
    for (guint32 i = 0; i < call->n_handles; i++) {
        ClewRequest *request = clew_request_at(decoder, call, i);
        gboolean starts = request && request->pattern && !request->active.count;
        guint32 next = stream->operations.count;
        if (G_UNLIKELY(!starts || next != call->operations.first + i))
            *CLEW_APPEND(stream, decoder->detours) =
                (ClewDetour){call->call, i, starts ? next : CLEW_NONE};
        if (starts) {
            *clew_add_operation(stream, call->call) =
                g_array_index(decoder->patterns, ClewOperationKind, request->pattern - 1);
            request->active = (ClewOperations){stream->operations.count - 1, 1};
        }
        note_use(decoder, call, i, NULL);
    }
}

/* What is persistent pairs in the order in which it was prepared. */
static guint32 choose_lane(ClewDecoder *decoder, const ClewOperationKind *pattern) {
    if (pattern->flags & CLEW_FLAG_IN_INSTANCE)
        return clew_stream_object(decoder->stream, pattern->object)->n_persistent++;
    Lane fresh = {{(guint32)pattern->peer, 0, (guint64)pattern->tag, pattern->object}};
    Lane *lane = g_hash_table_lookup(decoder->lanes, &fresh);
    if (!lane)
        g_hash_table_add(decoder->lanes, lane = g_memdup2(&fresh, sizeof fresh));
    return lane->n_prepared[clew_kind_type(pattern) == CLEW_WRITE]++;
}

/* Preparing a collective is itself one, but no event. */
G_NO_INLINE static guint32 keep_pattern(ClewDecoder *decoder, const ClewOpenCall *call) {
    ClewStream *stream = decoder->stream;
    ClewOperationKind *own = clew_edit_kind(stream, &stream->operations.at[call->operations.first]);
    ClewOperationKind pattern = *own;
    gboolean is_collective = (own->flags & CLEW_FLAG_IN_INSTANCE) != 0;
    if (is_collective || clew_stream_site(stream, call->call)->form == CLEW_FORM_PARTITIONED) {
        guint32 lane = CLEW_LANE_PERSISTENT + choose_lane(decoder, own);
        clew_set_lane(stream, &pattern, lane);
        clew_ids_add(decoder->prepared, lane);
    }
    own->state = is_collective ? CLEW_OPERATION_DONE : CLEW_OPERATION_VOID;
    if (is_collective) {
        own->flags = CLEW_COLLECTIVE | CLEW_FLAG_IN_INSTANCE;
        own->traits = CLEW_TRAIT_STAND_IN;
        own->bytes = -1;
        own->extra = 0;
        clew_set_lane(stream, own, CLEW_LANE_OTHERS);
    }
    return g_array_append_val(decoder->patterns, pattern)->len;
}

/* MPI_MESSAGE_NO_PROC need not be received, so nothing hangs on it. */
static ClewRequest describe_request(ClewDecoder *decoder, const ClewOpenCall *call) {
    const ClewStream *stream = decoder->stream;
    const ClewSite *site = &g_array_index(stream->sites, ClewSite, call->site);
    ClewRequest request = {.serial = ++decoder->n_requests, .active = call->operations};
    request.is_persistent = site->form >= CLEW_FORM_PERSISTENT;
    if (request.is_persistent && call->operations.count == 1)
        request.pattern = keep_pattern(decoder, call);
    if (request.is_persistent ||
        (site->role == CLEW_CALL_MATCHING_PROBE &&
         clew_stream_kind(stream, &stream->operations.at[request.active.first])->is_idle))
        request.active.count = 0;
    return request;
}

void clew_keep_request(ClewDecoder *decoder, const ClewOpenCall *call, ClewBytes *body) {
    guint32 handle = read_handle(decoder, body);
    ClewRequest request = describe_request(decoder, call);
    ClewCallArguments *kept = clew_kept_arguments(decoder->stream, call->call);
    if (kept)
        kept->request = (guint32)request.serial;
    if (!handle)
        return;
    guint32 slot = decoder->free_request;
    if (slot)
        decoder->free_request = request_in(decoder, slot)->older;
    else
        slot = g_array_set_size(decoder->requests, decoder->requests->len + 1)->len - 1;
    request.older = clew_ids_get(decoder->newest, handle);
    *request_in(decoder, slot) = request;
    g_array_index(decoder->newest, guint32, handle) = slot;
}

/* MPI gives one handle to all sends that are complete at once. Unless a call ends all that have it,
 * the trace does not tell which the program meant. */
G_NO_INLINE static void doubt_sharers(ClewDecoder *decoder) {
    for (guint32 i = 0; i < decoder->sharers.count; i++) {
        ClewSharer sharer = decoder->sharers.at[i];
        if (!clew_ids_get(decoder->newest, sharer.handle))
            continue;
        CLEW_FOREACH_OPERATION(operation, decoder->stream, sharer.operations) {
            clew_edit_kind(decoder->stream, operation)->traits |= CLEW_TRAIT_END_UNSURE;
            clew_share_kind(decoder->stream, operation);
        }
    }
    decoder->sharers.count = 0;
}

void clew_complete_requests(ClewDecoder *decoder, const ClewOpenCall *call, ClewBytes *body) {
    gboolean frees =
        g_array_index(decoder->stream->sites, ClewSite, call->site).role == CLEW_CALL_COMPLETION;
    while (body->next < body->end) {
        guint32 index = clew_bytes_index(body, call->n_handles);
        ClewStatus status = clew_read_status(body);
        if (body->damaged)
            return;
        note_use(decoder, call, index, &status);
        guint32 *link = find_link(decoder, call, index);
        ClewRequest *request = request_in(decoder, *link);
        clew_complete_operations(decoder, request->active, call, &status);
        if (G_UNLIKELY(request->older) && *link)
            *CLEW_APPEND(decoder->stream, decoder->sharers) =
                (ClewSharer){clew_handle_at(call, index), request->active};
        if (frees && request->is_persistent)
            request->active.count = 0;
        else if (frees && *link)
            forget(decoder, link);
    }
    if (G_UNLIKELY(decoder->sharers.count))
        doubt_sharers(decoder);
}

void clew_cancel_request(ClewDecoder *decoder, const ClewOpenCall *call) {
    const ClewRequest *request = call->n_handles ? clew_request_at(decoder, call, 0) : NULL;
    if (!request)
        return;
    note_use(decoder, call, 0, NULL);
    CLEW_FOREACH_OPERATION(operation, decoder->stream, request->active)
    if (clew_stream_kind(decoder->stream, operation)->state == CLEW_OPERATION_OPEN)
        clew_edit_kind(decoder->stream, operation)->is_cancelling = TRUE;
}

/* A status follows only if the request happened to be complete. */
void clew_free_request(ClewDecoder *decoder, const ClewOpenCall *call, ClewBytes *body) {
    guint32 *link = call->n_handles ? find_link(decoder, call, 0) : NULL;
    if (!link || !*link)
        return;
    gboolean has_status = body->next < body->end && clew_bytes_number(body) == 0;
    ClewStatus status = has_status ? clew_read_status(body) : (ClewStatus){0};
    note_use(decoder, call, 0, has_status ? &status : NULL);
    CLEW_FOREACH_OPERATION(operation, decoder->stream, request_in(decoder, *link)->active) {
        if (clew_stream_kind(decoder->stream, operation)->state != CLEW_OPERATION_OPEN)
            continue;
        ClewOperationKind *kind = clew_edit_kind(decoder->stream, operation);
        kind->state = CLEW_OPERATION_FREED;
        if (has_status)
            clew_apply_status(decoder->stream, kind, &status);
        clew_share_kind(decoder->stream, operation);
    }
    forget(decoder, link);
}
