/* Finds where MPI does not tell which message a receive took. */
#include "formats/stream/decoder.h"

/* Of the operations on a channel, the one whose starting call returned last. */
typedef struct {
    ClewChannel channel;
    ClewOperation *operation;
} Rival;

static void mark(ClewStream *stream, ClewOperation *operation) {
    operation->flags |= CLEW_FLAG_UNCERTAIN;
    stream->has_doubts = TRUE;
}

static ClewChannel channel_of(const ClewOperation *operation) {
    return (ClewChannel){(guint32)operation->peer, 0, (guint64)operation->tag, operation->object};
}

/* `shifted` has the patterns on which a receive may or may not have taken a message. One that never
 * completed takes its turn too, if it is clear where. */
static void check_receive(ClewStream *stream, GHashTable *shifted, ClewOperation *receive) {
    ClewChannel pattern = channel_of(receive);
    gboolean is_known = receive->peer >= 0 && receive->tag >= 0 && !receive->is_cancelling;
    gboolean is_doubtful = receive->state == CLEW_OPERATION_DONE &&
                           (!is_known || clew_channel_matches_any(shifted, pattern));
    if (is_doubtful)
        mark(stream, receive);
    if (is_doubtful || receive->state == CLEW_OPERATION_FREED)
        g_array_append_val(stream->hidden, pattern);
    if (!is_known)
        g_hash_table_add(shifted, g_memdup2(&pattern, sizeof pattern));
    receive->takes_turn = is_known != FALSE;
}

/* Two threads that are in their calls at once may reach MPI in either order. */
static void check_threads(ClewStream *stream, GHashTable *rivals, ClewOperation *own) {
    Rival fresh = {channel_of(own), own};
    fresh.channel.destination =
        clew_stream_extra(stream, own)->lane << 1 | (guint32)clew_operation_sends(own);
    Rival *rival = g_hash_table_lookup(rivals, &fresh);
    if (!rival) {
        g_hash_table_add(rivals, g_memdup2(&fresh, sizeof fresh));
        return;
    }
    ClewCall other = rival->operation->start;
    if (clew_column_code(&stream->threads, other) !=
            clew_column_code(&stream->threads, own->start) &&
        own->start < stream->calls.at[other].left) {
        mark(stream, rival->operation);
        mark(stream, own);
    }
    if (stream->calls.at[own->start].left > stream->calls.at[other].left)
        rival->operation = own;
}

void clew_find_ambiguous_matches(ClewStream *stream) {
    g_autoptr(GHashTable) shifted = clew_channel_set_new();
    g_autoptr(GHashTable) rivals = clew_channel_set_new();
    gboolean is_shifted = FALSE;
    ClewOperations all = {0, stream->operations.count};
    CLEW_FOREACH_OPERATION(operation, stream, all) {
        gboolean is_usual = operation->state == CLEW_OPERATION_DONE && operation->peer >= 0 &&
                            operation->tag >= 0 && !is_shifted;
        if (!is_usual && clew_operation_receives(operation)) {
            check_receive(stream, shifted, operation);
            is_shifted |= !operation->takes_turn;
        }
        if (stream->threads.length > 0 && operation->takes_turn &&
            operation->state != CLEW_OPERATION_VOID && !(operation->flags & CLEW_FLAG_IN_INSTANCE))
            check_threads(stream, rivals, operation);
    }
}
