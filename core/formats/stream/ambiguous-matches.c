/* Finds where MPI does not tell which message a receive took. */
#include "formats/stream/kinds.h"

/* Of the operations on a channel, the one whose starting call returned last. */
typedef struct {
    ClewChannel channel;
    ClewOperation *operation;
} Rival;

static void mark(ClewStream *stream, ClewOperation *operation) {
    clew_edit_kind(stream, operation)->flags |= CLEW_FLAG_UNCERTAIN;
    clew_share_kind(stream, operation);
    stream->has_doubts = TRUE;
}

static ClewChannel channel_of(const ClewOperationKind *kind) {
    return (ClewChannel){(guint32)kind->peer, 0, (guint64)kind->tag, kind->object};
}

/* `shifted` has the patterns on which a receive may or may not have taken a message. One that never
 * completed takes its turn too, if it is clear where. Returns whether it is in doubt. */
static gboolean check_receive(ClewStream *stream, GHashTable *shifted, ClewOperation *receive) {
    ClewOperationKind kind = *clew_stream_kind(stream, receive);
    ClewChannel pattern = channel_of(&kind);
    gboolean is_known = kind.peer >= 0 && kind.tag >= 0 && !kind.is_cancelling;
    gboolean is_doubtful = kind.state == CLEW_OPERATION_DONE &&
                           (!is_known || clew_channel_matches_any(shifted, pattern));
    if (!is_known) {
        g_hash_table_add(shifted, g_memdup2(&pattern, sizeof pattern));
        clew_edit_kind(stream, receive)->takes_turn = FALSE;
    }
    if (is_doubtful)
        mark(stream, receive);
    if (is_doubtful || kind.state == CLEW_OPERATION_FREED)
        g_array_append_val(stream->hidden, pattern);
    return is_doubtful;
}

static inline gboolean is_unclear(const ClewOperationKind *kind) {
    return clew_kind_receives(kind) &&
           (kind->state != CLEW_OPERATION_DONE || kind->peer < 0 || kind->tag < 0);
}

/* How many calls had been entered when it returned, or CLEW_NONE. */
static ClewCall count_at_return(const ClewStream *stream, ClewCall call) {
    return clew_stream_duration(stream, call) == CLEW_NIL_CODE
               ? CLEW_NONE
               : call + 1 + (ClewCall)MAX(clew_column_code(&stream->overlaps, call), 0);
}

/* Two threads that are in their calls at once may reach MPI in either order. */
static void check_threads(ClewStream *stream, GHashTable *rivals, ClewOperation *own) {
    const ClewOperationKind *kind = clew_stream_kind(stream, own);
    if (!clew_kind_takes_turn(kind) || kind->flags & CLEW_FLAG_IN_INSTANCE)
        return;
    Rival fresh = {channel_of(kind), own};
    fresh.channel.destination =
        clew_stream_extra(stream, kind)->lane << 1 | (guint32)clew_kind_sends(kind);
    Rival *rival = g_hash_table_lookup(rivals, &fresh);
    if (!rival) {
        g_hash_table_add(rivals, g_memdup2(&fresh, sizeof fresh));
        return;
    }
    ClewCall other = rival->operation->start;
    if (clew_column_code(&stream->threads, other) !=
            clew_column_code(&stream->threads, own->start) &&
        own->start < count_at_return(stream, other)) {
        mark(stream, rival->operation);
        mark(stream, own);
    }
    if (count_at_return(stream, own->start) > count_at_return(stream, other))
        rival->operation = own;
}

void clew_find_ambiguous_matches(ClewStream *stream) {
    gboolean has_work = stream->threads.length > 0;
    for (guint32 i = 0; i < stream->kinds.count && !has_work; i++)
        has_work = is_unclear(&stream->kinds.at[i]);
    if (!has_work)
        return;
    g_autoptr(GHashTable) shifted = clew_channel_set_new();
    g_autoptr(GHashTable) rivals = clew_channel_set_new();
    /* By kind: how many patterns are known not to touch it. */
    g_autofree guint *n_passed = g_new0(guint, stream->kinds.count);
    guint n_shifted = 0;
    ClewOperations all = {0, stream->operations.count};
    CLEW_FOREACH_OPERATION(operation, stream, all) {
        guint32 number = operation->kind;
        const ClewOperationKind *kind = clew_stream_kind(stream, operation);
        if (is_unclear(kind) || (n_passed[number] < n_shifted && clew_kind_receives(kind))) {
            n_passed[number] = check_receive(stream, shifted, operation) ? 0 : n_shifted;
            n_shifted = g_hash_table_size(shifted);
        }
        if (stream->threads.length > 0)
            check_threads(stream, rivals, operation);
    }
}
