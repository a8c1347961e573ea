/* Puts a rank's events in program order: a send or an access where it starts, and the others where
 * they end. It waits for the stream's end, since a send may yet be cancelled and a wildcard has no
 * source. */
#include "formats/stream/kinds.h"

static void number_events(const ClewDecoder *decoder) {
    ClewStream *stream = decoder->stream;
    ClewOperation *operations = stream->operations.at;
    const ClewEnd *end = decoder->ends.at;
    const ClewEnd *last = end + decoder->ends.count;
    guint32 n_events = 0;
    for (guint32 i = 0, count = stream->operations.count; i < count; i++) {
        const ClewOperationKind *kind = clew_stream_kind(stream, &operations[i]);
        operations[i].posted = n_events;
        if ((clew_kind_sends(kind) && clew_kind_takes_turn(kind)) ||
            (clew_kind_accesses(kind) && kind->state == CLEW_OPERATION_DONE)) {
            operations[i].position = n_events++;
            *CLEW_APPEND(stream, stream->events) = i;
        }
        for (; end < last && end->n_started == i + 1; end++) {
            operations[end->operation].position = n_events++;
            *CLEW_APPEND(stream, stream->events) = end->operation;
        }
    }
}

static void note_probe(GHashTable *unclaimed, ClewProbeResult *probe) {
    ClewProbeResult *earlier = g_hash_table_lookup(unclaimed, &probe->channel);
    if (earlier)
        earlier->traits |= probe->traits;
    else
        g_hash_table_add(unclaimed, g_memdup2(probe, sizeof *probe));
}

static gboolean is_before(gpointer probe, gpointer unused G_GNUC_UNUSED, gpointer turns) {
    return ((const ClewProbeResult *)probe)->call < ((const ClewStreamTurns *)turns)->turns.before;
}

/* A probe sees the first message of its channel that no posted receive can take, so that message
 * goes to the next receive that is posted and gets one from there. */
static void pass_probes_on(const ClewDecoder *decoder) {
    ClewStream *stream = decoder->stream;
    g_autoptr(GHashTable) unclaimed = clew_channel_set_new();
    ClewProbeResult *probe = &g_array_index(decoder->probes, ClewProbeResult, 0);
    const ClewProbeResult *last = probe + decoder->probes->len;
    guint n_turns = 0;
    for (guint32 i = probe->n_started; i < stream->operations.count; i++) {
        for (; probe < last && probe->n_started <= i; probe++)
            note_probe(unclaimed, probe);
        /* A dropped receive may have taken what was probed. */
        for (; n_turns < stream->turns->len &&
               g_array_index(stream->turns, ClewStreamTurns, n_turns).n_started <= i;
             n_turns++)
            g_hash_table_foreach_remove(unclaimed, is_before,
                                        &g_array_index(stream->turns, ClewStreamTurns, n_turns));
        ClewOperation *receive = &stream->operations.at[i];
        const ClewOperationKind *kind = clew_stream_kind(stream, receive);
        ClewChannel channel = {(guint32)kind->peer, 0, (guint64)kind->tag, kind->object};
        const ClewProbeResult *seen =
            clew_kind_receives(kind) ? g_hash_table_lookup(unclaimed, &channel) : NULL;
        if (!seen)
            continue;
        clew_edit_kind(stream, receive)->traits |= seen->traits;
        clew_set_probe(stream, receive, seen->call);
        clew_share_kind(stream, receive);
        g_hash_table_remove(unclaimed, &channel);
    }
}

void clew_order_events(ClewDecoder *decoder) {
    number_events(decoder);
    if (decoder->probes->len > 0)
        pass_probes_on(decoder);
}
