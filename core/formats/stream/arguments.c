/* Makes the operations that a call's arguments describe. */
#include "formats/stream/kinds.h"

ClewOperationKind *clew_add_stand_in(ClewStream *stream, ClewCall call) {
    return clew_add_blank(stream, call, CLEW_COLLECTIVE,
                          clew_stream_site(stream, call)->traits | CLEW_TRAIT_STAND_IN);
}

static void note_flaw(ClewOpenCall *call, ClewArgumentFlaw flaw) {
    if (call->flaw.kind == CLEW_BAD_NOTHING)
        call->flaw = flaw;
}

/* A datatype without a name is none, and has no size. Returns the count. */
G_ALWAYS_INLINE static inline gint64 read_amount(const ClewStream *stream, ClewBytes *body,
                                                 gint64 *bytes, guint32 *datatype,
                                                 ClewOpenCall *call) {
    gint64 count = (gint64)clew_bytes_number(body);
    guint32 number = clew_bytes_index(body, stream->datatypes->len);
    const ClewDatatype *known =
        body->damaged ? NULL : &g_array_index(stream->datatypes, ClewDatatype, number);
    *datatype = known && known->name ? number : CLEW_NONE;
    *bytes = known && known->name && count >= 0
                 ? (gint64)((guint64)count * known->size & G_MAXINT64)
                 : -1;
    if (G_UNLIKELY(count < 0))
        note_flaw(call, (ClewArgumentFlaw){CLEW_BAD_COUNT, .value = count});
    return count;
}

void clew_read_amount(const ClewStream *stream, ClewBytes *body, ClewOperationKind *kind,
                      ClewOpenCall *call) {
    read_amount(stream, body, &kind->capacity, &kind->datatype, call);
}

static gboolean is_allowed_code(const ClewStreamObject *object, gint64 code, ClewPeerPart part) {
    if (part == CLEW_PEER_IS_ROOT)
        return code == CLEW_STREAM_NO_ROOT ||
               (object->remote.count &&
                (code == CLEW_STREAM_OWN_ROOT || code == CLEW_STREAM_NO_PROCESS));
    return code == CLEW_STREAM_NO_PROCESS ||
           (code == CLEW_STREAM_ANY && part == CLEW_PEER_IS_SOURCE);
}

G_ALWAYS_INLINE static inline const ClewStreamObject *
read_object(const ClewStream *stream, ClewBytes *body, ClewOperationKind *kind) {
    guint32 number = clew_bytes_index(body, stream->objects->len);
    kind->object = body->damaged ? CLEW_NONE : number;
    return body->damaged ? NULL : clew_stream_object(stream, number);
}

/* Returns the rank as the program gave it. */
G_ALWAYS_INLINE static inline gint32 read_object_and_peer(const ClewStream *stream, ClewBytes *body,
                                                          ClewPeerPart part,
                                                          ClewOperationKind *kind,
                                                          ClewOpenCall *call) {
    const ClewStreamObject *object = read_object(stream, body, kind);
    gint64 rank = clew_bytes_signed(body);
    if (!object)
        return CLEW_STREAM_NO_PROCESS;
    guint32 n_ranks = object->remote.count ? object->remote.count : object->group.count;
    kind->peer = clew_stream_world_rank(stream, object, rank);
    if (G_UNLIKELY(n_ranks == 0))
        note_flaw(call, (ClewArgumentFlaw){CLEW_BAD_COMM});
    else if (G_UNLIKELY((guint64)rank >= n_ranks) && !is_allowed_code(object, rank, part))
        note_flaw(call, (ClewArgumentFlaw){CLEW_BAD_RANK, (guint8)part, n_ranks, rank});
    return (gint32)CLAMP(rank, CLEW_STREAM_NEGATIVE, G_MAXINT32);
}

/* A probe has no amount, which is a count of 0. */
G_ALWAYS_INLINE static inline ClewOperationKind *read_message(ClewStream *stream,
                                                              const ClewSite *site, ClewType type,
                                                              ClewOpenCall *call, ClewBytes *body) {
    gboolean receives = type == CLEW_READ;
    ClewOperationKind *message = clew_add_blank(stream, call->call, type, site->traits);
    gint32 rank = read_object_and_peer(
        stream, body, receives ? CLEW_PEER_IS_SOURCE : CLEW_PEER_IS_DESTINATION, message, call);
    gint64 tag = clew_bytes_signed(body);
    message->tag = (gint32)CLAMP(tag, CLEW_STREAM_ANY, G_MAXINT32);
    if (G_UNLIKELY(tag < (receives ? CLEW_STREAM_ANY : 0)))
        note_flaw(call, (ClewArgumentFlaw){CLEW_BAD_TAG, .value = tag});
    if (read_amount(stream, body, receives ? &message->capacity : &message->bytes,
                    &message->datatype, call) > 0 &&
        message->datatype == CLEW_NONE)
        note_flaw(call, (ClewArgumentFlaw){CLEW_BAD_DATATYPE});
    message->is_idle = message->peer < (receives ? CLEW_STREAM_ANY : 0);
    message->takes_turn = !message->is_idle;
    ClewCallArguments *kept = clew_kept_arguments(stream, call->call);
    if (kept)
        *(receives ? &kept->wanted : &kept->sent) =
            (ClewEnvelope){rank, message->tag, message->peer, stream->operations.count - 1};
    return message;
}

/* MPICH 4.0 leaves the status of an immediate exchange or a partitioned receive empty. */
static inline void read_receive(ClewStream *stream, const ClewSite *site, ClewOpenCall *call,
                                ClewBytes *body) {
    ClewOperationKind *receive = read_message(stream, site, CLEW_READ, call, body);
    if (G_UNLIKELY(receive->peer == CLEW_STREAM_ANY || receive->tag == CLEW_STREAM_ANY)) {
        receive->is_wildcard = TRUE;
        receive->traits |= (receive->peer == CLEW_STREAM_ANY ? CLEW_TRAIT_ANY_SOURCE : 0) |
                           (receive->tag == CLEW_STREAM_ANY ? CLEW_TRAIT_ANY_TAG : 0);
    }
    if (site->role == CLEW_CALL_PROBE) {
        receive->traits |= CLEW_TRAIT_STAND_IN;
        receive->takes_turn = FALSE;
    } else if (site->form == CLEW_FORM_PARTITIONED) {
        receive->bytes = receive->capacity;
        receive->ignores_status = TRUE;
    } else if (site->role == CLEW_CALL_EXCHANGE) {
        receive->ignores_status = site->form != CLEW_FORM_BLOCKING;
    }
}

void clew_keep_sent(const ClewStream *stream, const ClewOpenCall *call, gint32 rank) {
    ClewCallArguments *kept = clew_kept_arguments(stream, call->call);
    guint32 last = stream->operations.count - 1;
    if (kept)
        kept->sent = (ClewEnvelope){
            rank, 0, clew_stream_kind(stream, &stream->operations.at[last])->peer, last};
}

/* Its size is what the rank sends, or else what it receives. In the root's group of an
 * inter-communicator, the others only take their turn. */
G_NO_INLINE static void read_collective(ClewStream *stream, const ClewSite *site,
                                        ClewOpenCall *call, ClewBytes *body) {
    ClewOperationKind *member = clew_add_blank(stream, call->call, CLEW_COLLECTIVE, site->traits);
    gint32 root = read_object_and_peer(stream, body, CLEW_PEER_IS_ROOT, member, call);
    ClewExtra extra = *clew_stream_extra(stream, member);
    if (member->peer == CLEW_STREAM_OWN_ROOT)
        member->peer = (gint32)stream->process.rank;
    if (site->role == CLEW_CALL_MULTICAST)
        member->flags = member->peer == (gint32)stream->process.rank ? CLEW_MULTICAST : CLEW_READ;
    extra.name = site->op;
    extra.reduction = (guint32)clew_bytes_number(body);
    read_amount(stream, body, &member->bytes, &member->datatype, call);
    read_amount(stream, body, &extra.received_bytes, &extra.received_datatype, call);
    if (body->next < body->end)
        extra.rest = clew_skip_ranks(body);
    clew_set_extra(stream, member, &extra);
    if (member->datatype == CLEW_NONE) {
        member->traits |= CLEW_TRAIT_ONLY_RECEIVES;
        member->bytes = extra.received_bytes;
        member->datatype = extra.received_datatype;
    }
    member->capacity = clew_kind_type(member) == CLEW_READ ? member->bytes : -1;
    member->flags |= CLEW_FLAG_IN_INSTANCE;
    member->is_idle = member->peer == CLEW_STREAM_NO_PROCESS;
    member->takes_turn = TRUE;
    clew_keep_sent(stream, call, root);
}

/* A leader of MPI_Intercomm_create names the other one. */
static void read_leader(const ClewStream *stream, ClewOperationKind *kind, ClewBytes *body) {
    const ClewStreamObject *bridge = read_object(stream, body, &(ClewOperationKind){0});
    gint64 leader = clew_bytes_signed(body);
    gint64 tag = clew_bytes_signed(body);
    kind->peer = bridge ? clew_stream_world_rank(stream, bridge, leader) : CLEW_STREAM_NO_ROOT;
    kind->tag = (gint32)CLAMP(tag, CLEW_STREAM_ANY, G_MAXINT32);
}

G_NO_INLINE static void read_call_on_object(ClewStream *stream, const ClewSite *site,
                                            ClewOpenCall *call, ClewBytes *body) {
    ClewOperationKind *kind = clew_add_stand_in(stream, call->call);
    const ClewStreamObject *object = read_object(stream, body, kind);
    if (!object)
        return;
    if (site->role == CLEW_CALL_CREATION && body->next < body->end)
        read_leader(stream, kind, body);
    if (site->function->scope == CLEW_OVER_OBJECT && object->group.count) {
        kind->flags |= CLEW_FLAG_IN_INSTANCE;
        kind->takes_turn = TRUE;
        clew_set_lane(stream, kind, CLEW_LANE_OTHERS);
    }
    clew_keep_sent(stream, call, CLEW_STREAM_NO_ROOT);
}

G_NO_INLINE static void read_mark(ClewStream *stream, ClewType type, const ClewOpenCall *call,
                                  ClewBytes *body) {
    ClewOperationKind *mark = clew_add_blank(stream, call->call, type, 0);
    gint64 level = clew_bytes_signed(body);
    ClewExtra extra = *clew_stream_extra(stream, mark);
    extra.name = clew_bytes_quark(body);
    extra.rest = *body;
    clew_set_extra(stream, mark, &extra);
    if (!extra.name && type == CLEW_PHASE)
        mark->tag = (gint32)CLAMP(level, -1, G_MAXINT32);
    clew_keep_sent(stream, call, CLEW_STREAM_NO_ROOT);
}

void clew_read_arguments(ClewDecoder *decoder, ClewOpenCall *call, ClewBytes *restrict body) {
    ClewStream *stream = decoder->stream;
    const ClewSite *site = &g_array_index(stream->sites, ClewSite, call->site);
    switch (site->role) {
    case CLEW_CALL_SEND:
        read_message(stream, site, CLEW_WRITE, call, body);
        break;
    case CLEW_CALL_EXCHANGE:
        read_message(stream, site, CLEW_WRITE, call, body);
        G_GNUC_FALLTHROUGH;
    case CLEW_CALL_RECEIVE:
    case CLEW_CALL_PROBE:
    case CLEW_CALL_MATCHING_PROBE:
        read_receive(stream, site, call, body);
        break;
    case CLEW_CALL_MATCHED_RECEIVE:
        clew_read_matched(decoder, call, body);
        return;
    case CLEW_CALL_START ... CLEW_CALL_RELEASE:
        clew_read_handles(decoder, call, body);
        if (site->role == CLEW_CALL_START && !body->damaged)
            clew_start_requests(decoder, call);
        break;
    case CLEW_CALL_MULTICAST:
    case CLEW_CALL_COLLECTIVE:
        read_collective(stream, site, call, body);
        break;
    case CLEW_CALL_CREATION:
        read_call_on_object(stream, site, call, body);
        break;
    case CLEW_CALL_ON_OBJECT ... CLEW_CALL_FILE_ACCESS:
        if (site->role == CLEW_CALL_ON_OBJECT && !site->function->op)
            read_call_on_object(stream, site, call, body);
        else
            clew_read_access(stream, site, call, body);
        break;
    case CLEW_CALL_PHASE:
    case CLEW_CALL_EVENT:
        read_mark(stream, site->role == CLEW_CALL_PHASE ? CLEW_PHASE : CLEW_USER, call, body);
        break;
    case CLEW_CALL_ABORT:
        stream->ending.abort_code = clew_bytes_signed(body);
        break;
    default:
        if (site->form != CLEW_FORM_BLOCKING)
            clew_add_stand_in(stream, call->call);
        break;
    }
    call->operations.count = stream->operations.count - call->operations.first;
}

gboolean clew_read_field(ClewBytes *fields, ClewQuark *name, ClewValue *value) {
    if (fields->next == fields->end)
        return FALSE;
    guint64 kind = clew_bytes_number(fields);
    *name = clew_bytes_quark(fields);
    if (kind == CLEW_STORED_INTEGER)
        *value = clew_int(clew_bytes_signed(fields));
    else if (kind == CLEW_STORED_REAL)
        *value = clew_real(clew_bytes_real(fields));
    else if (kind == CLEW_STORED_TEXT)
        *value = clew_string(clew_bytes_quark(fields));
    else
        fields->damaged = TRUE;
    return !fields->damaged;
}
