/* Makes the events of calls on windows and files. An access with a request has a second operation
 * for that request, and a collective one has its part in the collective. */
#include "formats/stream/kinds.h"

/* A field at the end of a record may be missing. */
static guint64 read_optional(ClewBytes *body) {
    return body->next < body->end ? clew_bytes_number(body) : 0;
}

static guint32 read_type_map(const ClewStream *stream, ClewBytes *body) {
    return body->next < body->end ? clew_bytes_index(body, stream->type_maps->len + 1) : 0;
}

static ClewOperationKind *add_event(ClewStream *stream, const ClewOpenCall *call, ClewType type,
                                    guint32 object, ClewQuark op) {
    ClewOperationKind *kind = clew_add_blank(stream, call->call, type, 0);
    ClewExtra extra = *clew_stream_extra(stream, kind);
    kind->object = object;
    extra.name = op;
    clew_set_extra(stream, kind, &extra);
    return kind;
}

static ClewOperationKind *add_access(ClewStream *stream, ClewOpenCall *call, ClewType type,
                                     guint32 object, ClewBytes *body) {
    ClewOperationKind *kind = clew_add_blank(stream, call->call, type, CLEW_TRAIT_ACCESS);
    gint64 offset = clew_bytes_signed(body);
    if (offset != CLEW_NIL_CODE && (offset >= 0 || type == CLEW_ONE_SIDED))
        clew_column_set_any(&stream->offsets, stream->operations.count - 1, clew_int(offset));
    clew_read_amount(stream, body, kind, call);
    kind->bytes = kind->capacity;
    kind->capacity = -1;
    kind->object = object;
    return kind;
}

/* Of two buffers at the origin it keeps one that differs from the target's, if any does. */
static void read_remote(ClewStream *stream, const ClewSite *site, ClewOpenCall *call,
                        guint32 window, ClewBytes *body) {
    gint64 rank = clew_bytes_signed(body);
    ClewOperationKind *kind = add_access(stream, call, CLEW_ONE_SIDED, window, body);
    ClewExtra extra = *clew_stream_extra(stream, kind);
    kind->peer = clew_stream_world_rank(stream, clew_stream_object(stream, window), rank);
    kind->is_idle = kind->peer < 0;
    extra.name = site->op;
    extra.reduction = (guint32)clew_bytes_number(body);
    extra.type_map = read_type_map(stream, body);
    for (int i = 0; i < 2 && body->next < body->end; i++) {
        ClewOperationKind origin = {0};
        clew_read_amount(stream, body, &origin, call);
        if (i == 0 || origin.capacity != kind->bytes || origin.datatype != kind->datatype) {
            extra.received_bytes = origin.capacity;
            extra.received_datatype = origin.datatype;
        }
    }
    clew_set_extra(stream, kind, &extra);
    clew_keep_sent(stream, call, (gint32)CLAMP(rank, CLEW_STREAM_NEGATIVE, G_MAXINT32));
}

static void read_file_access(ClewStream *stream, const ClewSite *site, ClewOpenCall *call,
                             guint32 file, ClewBytes *body) {
    ClewOperationKind *kind = add_access(stream, call, CLEW_FILE, file, body);
    ClewExtra extra = *clew_stream_extra(stream, kind);
    extra.name = clew_intern(site->function->reads ? CLEW_FILE_READ_OP : CLEW_FILE_WRITE_OP);
    extra.type_map = read_type_map(stream, body);
    extra.skipped = (gint64)(read_optional(body) & G_MAXINT64);
    clew_set_extra(stream, kind, &extra);
    clew_keep_sent(stream, call, CLEW_STREAM_NO_ROOT);
}

static void add_member(ClewStream *stream, const ClewSite *site, const ClewOpenCall *call,
                       guint32 file) {
    ClewOperationKind *member = add_event(stream, call, CLEW_COLLECTIVE, file, site->op);
    member->traits = site->form == CLEW_FORM_BLOCKING ? 0 : CLEW_TRAIT_IMMEDIATE;
    member->flags |= CLEW_FLAG_IN_INSTANCE;
    member->takes_turn = TRUE;
    clew_set_lane(stream, member, CLEW_LANE_OTHERS);
    clew_keep_sent(stream, call, CLEW_STREAM_NO_ROOT);
}

/* An event for each rank of the group, or one without a peer. */
static void add_group_steps(ClewStream *stream, const ClewSite *site, const ClewOpenCall *call,
                            guint32 window, ClewBytes *body) {
    ClewStreamObject *object = clew_stream_object(stream, window);
    ClewEpochStep step = site->function->epoch;
    ClewBytes *group =
        step == CLEW_EPOCH_POST || step == CLEW_EPOCH_WAIT ? &object->origins : &object->targets;
    if (step <= CLEW_EPOCH_START && body->next < body->end)
        *group = clew_skip_ranks(body);
    g_autoptr(GArray) ranks = clew_ids_new();
    clew_expand_ranks(*group, stream->process.n_procs, ranks);
    guint n_ranks = MIN(ranks->len, stream->process.n_procs);
    for (guint i = 0; i < MAX(n_ranks, 1) && !stream->error; i++) {
        ClewOperationKind *kind = add_event(stream, call, CLEW_ONE_SIDED, window, site->op);
        if (i < n_ranks && clew_ids_get(ranks, i) != CLEW_NONE)
            kind->peer = (gint32)clew_ids_get(ranks, i);
    }
    clew_keep_sent(stream, call, CLEW_STREAM_NO_ROOT);
}

static void read_step(ClewStream *stream, const ClewSite *site, const ClewOpenCall *call,
                      guint32 window, ClewBytes *body) {
    ClewEpochStep step = site->function->epoch;
    gint64 rank = clew_bytes_signed(body);
    if (step <= CLEW_EPOCH_WAIT) {
        add_group_steps(stream, site, call, window, body);
        return;
    }
    gboolean is_exclusive = step == CLEW_EPOCH_LOCK && read_optional(body);
    ClewOperationKind *kind =
        add_event(stream, call, CLEW_ONE_SIDED, window,
                  is_exclusive ? clew_intern(CLEW_EXCLUSIVE_LOCK_OP) : site->op);
    kind->peer = clew_stream_world_rank(stream, clew_stream_object(stream, window), rank);
    kind->is_idle = kind->peer < 0 && rank != CLEW_STREAM_NO_ROOT;
    clew_keep_sent(stream, call, (gint32)CLAMP(rank, CLEW_STREAM_NEGATIVE, G_MAXINT32));
}

void clew_read_access(ClewStream *stream, const ClewSite *site, ClewOpenCall *call,
                      ClewBytes *body) {
    guint32 object = clew_bytes_index(body, stream->objects->len);
    if (body->damaged)
        return;
    if (site->role == CLEW_CALL_REMOTE_ACCESS)
        read_remote(stream, site, call, object, body);
    else if (site->role == CLEW_CALL_FILE_ACCESS)
        read_file_access(stream, site, call, object, body);
    else if (site->function->epoch > CLEW_EPOCH_FENCE)
        read_step(stream, site, call, object, body);
    if (site->function->scope == CLEW_OVER_OBJECT &&
        clew_stream_object(stream, object)->group.count)
        add_member(stream, site, call, object);
    else if (site->form != CLEW_FORM_BLOCKING)
        clew_add_stand_in(stream, call->call)->object = object;
}

void clew_read_access_results(ClewDecoder *decoder, const ClewOpenCall *call, ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    const ClewSite *site = &g_array_index(stream->sites, ClewSite, call->site);
    if (site->form != CLEW_FORM_BLOCKING) {
        clew_complete_operations(decoder, (ClewOperations){call->operations.first, 1}, call, NULL);
        clew_keep_request(decoder, call, body);
        return;
    }
    if (site->role == CLEW_CALL_FILE_ACCESS && site->function->reads && body->next < body->end) {
        ClewOperationKind *read =
            clew_edit_kind(stream, &stream->operations.at[call->operations.first]);
        gint64 got = clew_read_status(body).bytes;
        read->bytes = MIN(read->bytes, got);
    }
    clew_complete_operations(decoder, call->operations, call, NULL);
}
