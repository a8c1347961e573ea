#include "formats/stream/arguments.h"

static gint32 clamp_tag(gint64 tag) {
    return (gint32)CLAMP(tag, CLEW_STREAM_ANY, G_MAXINT32);
}

static void note_flaw(ClewArguments *arguments, ClewArgumentFlaw flaw) {
    if (arguments->flaw.kind == CLEW_BAD_NOTHING)
        arguments->flaw = flaw;
}

/* Returns the count. */
static gint64 read_amount(const ClewStream *stream, ClewBytes *body, ClewMessage *message) {
    guint64 count = clew_bytes_number(body);
    guint32 index = clew_bytes_index(body, stream->datatypes->len);
    if (body->damaged)
        return 0;
    const ClewDatatype *datatype = &g_array_index(stream->datatypes, ClewDatatype, index);
    message->bytes = datatype->name ? (gint64)(count * datatype->size & G_MAXINT64) : -1;
    message->datatype = datatype->name;
    message->signature = datatype->signature;
    return (gint64)count;
}

static gboolean is_allowed_code(const ClewRankComm *comm, gint64 code, ClewPeerPart part) {
    if (part == CLEW_PEER_IS_ROOT)
        return code == CLEW_STREAM_NO_ROOT ||
               (comm->is_inter && (code == CLEW_STREAM_OWN_ROOT || code == CLEW_STREAM_NO_PROCESS));
    return code == CLEW_STREAM_NO_PROCESS ||
           (code == CLEW_STREAM_ANY && part == CLEW_PEER_IS_SOURCE);
}

static ClewMessage read_comm_and_peer(const ClewStream *stream, ClewBytes *body, ClewPeerPart part,
                                      ClewArguments *arguments) {
    ClewMessage message = {clew_rank_comms_pick(stream->comms, body), CLEW_STREAM_NO_PROCESS, -1,
                           -1};
    gint64 peer = clew_bytes_signed(body);
    if (!message.comm)
        return message;
    guint32 n_ranks = message.comm->peers->len;
    message.peer = clew_comm_world_rank(message.comm, peer);
    if (n_ranks == 0)
        note_flaw(arguments, (ClewArgumentFlaw){CLEW_BAD_COMM});
    else if (peer >= n_ranks || (peer < 0 && !is_allowed_code(message.comm, peer, part)))
        note_flaw(arguments, (ClewArgumentFlaw){CLEW_BAD_RANK, (guint8)part, n_ranks, peer});
    return message;
}

/* A probe has no amount, which is a count of 0. */
static ClewMessage read_message(const ClewStream *stream, ClewBytes *body, ClewPeerPart part,
                                ClewArguments *arguments) {
    ClewMessage message = read_comm_and_peer(stream, body, part, arguments);
    gint64 tag = clew_bytes_signed(body);
    message.tag = clamp_tag(tag);
    gint64 count = read_amount(stream, body, &message);
    if (tag < (part == CLEW_PEER_IS_SOURCE ? CLEW_STREAM_ANY : 0))
        note_flaw(arguments, (ClewArgumentFlaw){CLEW_BAD_TAG, .value = tag});
    if (count < 0)
        note_flaw(arguments, (ClewArgumentFlaw){CLEW_BAD_COUNT, .value = count});
    if (count > 0 && !message.datatype)
        note_flaw(arguments, (ClewArgumentFlaw){CLEW_BAD_DATATYPE});
    return message;
}

/* Its size is what the rank sends, or else what it receives. */
static ClewMessage read_collective(const ClewStream *stream, ClewBytes *body,
                                   ClewArguments *arguments) {
    ClewAttributes *attributes = &arguments->attributes;
    ClewMessage sent = read_comm_and_peer(stream, body, CLEW_PEER_IS_ROOT, arguments);
    if (sent.peer == CLEW_STREAM_OWN_ROOT)
        sent.peer = (gint32)stream->rank;
    ClewMessage received = sent;
    attributes->reduction = (guint32)clew_bytes_number(body);
    gint64 n_sent = read_amount(stream, body, &sent);
    gint64 n_received = read_amount(stream, body, &received);
    if (MIN(n_sent, n_received) < 0)
        note_flaw(arguments, (ClewArgumentFlaw){CLEW_BAD_COUNT, .value = MIN(n_sent, n_received)});
    attributes->received_bytes = received.bytes;
    attributes->received_signature = received.signature;
    attributes->traits = (sent.datatype ? 0 : CLEW_TRAIT_ONLY_RECEIVES) |
                         (sent.comm && sent.comm->is_inter ? CLEW_TRAIT_INTER : 0);
    return sent.datatype ? sent : received;
}

static void read_handles(ClewArguments *arguments, guint32 count, ClewBytes *body) {
    arguments->n_handles = count;
    arguments->handles = *body;
    for (guint32 i = 0; i < count; i++)
        clew_bytes_number(body);
}

ClewArguments clew_read_arguments(const ClewStream *stream, ClewCallRole role, ClewBytes *body) {
    ClewArguments arguments = {0};
    switch (role) {
    case CLEW_CALL_SEND:
        arguments.sent = read_message(stream, body, CLEW_PEER_IS_DESTINATION, &arguments);
        break;
    case CLEW_CALL_EXCHANGE:
        arguments.sent = read_message(stream, body, CLEW_PEER_IS_DESTINATION, &arguments);
        G_GNUC_FALLTHROUGH;
    case CLEW_CALL_RECEIVE:
    case CLEW_CALL_PROBE:
    case CLEW_CALL_MATCHING_PROBE:
        arguments.wanted = read_message(stream, body, CLEW_PEER_IS_SOURCE, &arguments);
        break;
    case CLEW_CALL_MATCHED_RECEIVE:
        read_handles(&arguments, 1, body);
        read_amount(stream, body, &arguments.wanted);
        break;
    case CLEW_CALL_START:
    case CLEW_CALL_COMPLETION:
    case CLEW_CALL_INSPECTION:
    case CLEW_CALL_CANCEL:
    case CLEW_CALL_RELEASE:
        arguments.age = clew_bytes_number(body);
        read_handles(&arguments, clew_bytes_count(body), body);
        break;
    case CLEW_CALL_MULTICAST:
    case CLEW_CALL_COLLECTIVE:
        arguments.sent = read_collective(stream, body, &arguments);
        break;
    case CLEW_CALL_CREATION:
        arguments.sent =
            (ClewMessage){clew_rank_comms_pick(stream->comms, body), CLEW_STREAM_NO_ROOT, -1, -1};
        break;
    case CLEW_CALL_PHASE:
    case CLEW_CALL_EVENT:
        arguments.number = clew_bytes_signed(body);
        arguments.marker_name = clew_bytes_quark(body);
        arguments.fields = *body;
        break;
    case CLEW_CALL_ABORT:
        arguments.number = clew_bytes_signed(body);
        break;
    default:
        break;
    }
    return arguments;
}

ClewStatus clew_read_status(ClewBytes *body) {
    ClewStatus status = {.source = clew_bytes_signed(body)};
    status.tag = clamp_tag(clew_bytes_signed(body));
    status.bytes = (gint64)(clew_bytes_number(body) & G_MAXINT64);
    return status;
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
