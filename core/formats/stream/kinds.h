/* Makes operations, and lets those that are over share their kinds. Only recent kinds are compared,
 * so a rank that never repeats itself pays for no table. */
#pragma once

#include "formats/stream/decoder.h"

#include <string.h>

/* Any pointer to a kind holds only until the next of these. */
G_ALWAYS_INLINE static inline guint32 clew_new_kind(ClewStream *stream) {
    guint32 number = stream->free_kind;
    if (G_UNLIKELY(!number))
        return (guint32)(CLEW_APPEND(stream, stream->kinds) - stream->kinds.at);
    stream->free_kind = stream->kinds.at[number].extra;
    return number;
}

/* Returns its kind, which is still to be filled in. */
G_ALWAYS_INLINE static inline ClewOperationKind *clew_add_operation(ClewStream *stream,
                                                                    ClewCall call) {
    guint32 kind = clew_new_kind(stream);
    *CLEW_APPEND(stream, stream->operations) = (ClewOperation){kind, call, CLEW_NONE, 0, CLEW_NONE};
    return &stream->kinds.at[kind];
}

/* The same with a kind that says nothing yet. */
G_ALWAYS_INLINE static inline ClewOperationKind *clew_add_blank(ClewStream *stream, ClewCall call,
                                                                ClewType type, guint16 traits) {
    ClewOperationKind *kind = clew_add_operation(stream, call);
    *kind = (ClewOperationKind){.bytes = -1,
                                .capacity = -1,
                                .peer = CLEW_STREAM_NO_ROOT,
                                .tag = CLEW_STREAM_ANY,
                                .object = CLEW_NONE,
                                .datatype = CLEW_NONE,
                                .traits = traits,
                                .flags = (guint8)type};
    return kind;
}

static inline ClewOperationKind *clew_edit_kind(ClewStream *stream, ClewOperation *operation) {
    if (G_UNLIKELY(clew_stream_kind(stream, operation)->is_shared)) {
        guint32 own = clew_new_kind(stream);
        stream->kinds.at[own] = *clew_stream_kind(stream, operation);
        stream->kinds.at[own].is_shared = FALSE;
        operation->kind = own;
    }
    return &stream->kinds.at[operation->kind];
}

static inline guint32 clew_recent_place(guint64 a, guint64 b) {
    return (guint32)((a * 0xff51afd7ed558ccdU + b * 0x9e3779b97f4a7c15U) >>
                     (64 - CLEW_RECENT_BITS));
}

/* After clew_edit_kind(), or while the operation is open. */
G_ALWAYS_INLINE static inline void clew_share_kind(ClewStream *stream, ClewOperation *operation) {
    ClewOperationKind *own = &stream->kinds.at[operation->kind];
    guint32 *recent = &stream->recent_kinds[clew_recent_place(
        (guint64)own->bytes + ((guint64)own->tag << 28) + ((guint64)own->extra << 44),
        (guint64)own->peer + ((guint64)own->object << 20) + ((guint64)own->flags << 32) +
            ((guint64)own->traits << 40) + ((guint64)own->datatype << 48))];
    own->is_shared = TRUE;
    if (memcmp(&stream->kinds.at[*recent], own, sizeof *own) != 0) {
        *recent = operation->kind;
        return;
    }
    own->extra = stream->free_kind;
    stream->free_kind = operation->kind;
    operation->kind = *recent;
}

static inline void clew_set_extra(ClewStream *stream, ClewOperationKind *kind,
                                  const ClewExtra *extra) {
    guint32 *recent = &stream->recent_extras[clew_recent_place(
        (guint64)extra->received_bytes + ((guint64)extra->name << 32) +
            ((guint64)extra->lane << 48),
        extra->probe + (extra->type_map << 8) + ((guint64)extra->reduction << 32) +
            ((guint64)extra->received_datatype << 40))];
    const ClewExtra *known = &g_array_index(stream->extras, ClewExtra, *recent);
    if (extra->rest.next || known->rest.next ||
        memcmp(known, extra, offsetof(ClewExtra, rest)) != 0)
        *recent = g_array_append_vals(stream->extras, extra, 1)->len - 1;
    kind->extra = *recent;
}

static inline void clew_set_lane(ClewStream *stream, ClewOperationKind *kind, guint32 lane) {
    ClewExtra extra = *clew_stream_extra(stream, kind);
    extra.lane = lane;
    clew_set_extra(stream, kind, &extra);
}

static inline void clew_set_probe(ClewStream *stream, ClewOperation *receive, ClewCall probe) {
    ClewOperationKind *kind = clew_edit_kind(stream, receive);
    ClewExtra extra = *clew_stream_extra(stream, kind);
    extra.probe = receive->start - probe;
    clew_set_extra(stream, kind, &extra);
}

G_ALWAYS_INLINE static inline void
clew_apply_status(const ClewStream *stream, ClewOperationKind *kind, const ClewStatus *status) {
    gboolean was_cancelling = kind->is_cancelling;
    kind->is_cancelling = FALSE;
    /* MPI need not set the flag for other requests, so it counts only after MPI_Cancel. */
    if (G_UNLIKELY(status->source == CLEW_STREAM_CANCELLED)) {
        if (was_cancelling)
            kind->state = CLEW_OPERATION_VOID;
        return;
    }
    if (kind->flags != CLEW_READ || kind->ignores_status || kind->is_idle)
        return;
    kind->bytes = status->bytes;
    if (kind->tag < 0)
        kind->tag = status->tag;
    if (kind->peer == CLEW_STREAM_ANY)
        kind->peer = clew_stream_world_rank(stream, clew_stream_object(stream, kind->object),
                                            status->source);
    if (kind->peer < CLEW_STREAM_ANY) /* from beyond the world */
        kind->state = CLEW_OPERATION_VOID;
}

/* `status` may be NULL. An open operation shares no kind. */
G_ALWAYS_INLINE static inline void clew_complete_operations(ClewDecoder *decoder,
                                                            ClewOperations operations,
                                                            const ClewOpenCall *call,
                                                            const ClewStatus *status) {
    ClewStream *stream = decoder->stream;
    CLEW_FOREACH_OPERATION(operation, stream, operations) {
        ClewOperationKind *kind = &stream->kinds.at[operation->kind];
        if (kind->state != CLEW_OPERATION_OPEN)
            continue;
        kind->state = CLEW_OPERATION_DONE;
        operation->end = call->call;
        kind->traits |=
            g_array_index(stream->sites, ClewSite, call->site).traits & CLEW_TRAIT_CHOSEN;
        if (status)
            clew_apply_status(stream, kind, status);
        if (kind->state == CLEW_OPERATION_DONE && !kind->is_idle &&
            !(kind->traits & (CLEW_TRAIT_STAND_IN | CLEW_TRAIT_ACCESS)) && !clew_kind_sends(kind))
            *CLEW_APPEND(stream, decoder->ends) =
                (ClewEnd){(guint32)(operation - stream->operations.at), stream->operations.count};
        clew_share_kind(stream, operation);
    }
}
