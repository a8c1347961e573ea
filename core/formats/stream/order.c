/* Puts a rank's events in program order: a send where it starts, and the others where they end. It
 * waits for the stream's end, since a send may yet be cancelled and a wildcard has no source. */
#include "formats/stream/decoder.h"

static inline void add_event(ClewStream *stream, guint32 operation) {
    stream->operations.at[operation].position = stream->events.count;
    *CLEW_APPEND(stream, stream->events) = operation;
}

static void number_events(const ClewDecoder *decoder) {
    ClewStream *stream = decoder->stream;
    const ClewEnd *end = decoder->ends.at;
    for (guint32 i = 0; i < stream->operations.count; i++) {
        ClewOperation *operation = &stream->operations.at[i];
        operation->posted = stream->events.count;
        if (clew_operation_sends(operation) && operation->state != CLEW_OPERATION_VOID &&
            operation->takes_turn)
            add_event(stream, i);
        for (; end < decoder->ends.at + decoder->ends.count && end->n_started == i + 1; end++)
            add_event(stream, end->operation);
    }
}

static void note_probe(GHashTable *unclaimed, ClewProbeResult *probe) {
    ClewProbeResult *earlier = g_hash_table_lookup(unclaimed, &probe->channel);
    if (earlier)
        earlier->traits |= probe->traits;
    else
        g_hash_table_add(unclaimed, g_memdup2(probe, sizeof *probe));
}

/* A probe sees the first message of its channel that no posted receive can take, so that message
 * goes to the next receive that is posted and gets one from there. */
static void pass_probes_on(const ClewDecoder *decoder) {
    ClewStream *stream = decoder->stream;
    g_autoptr(GHashTable) unclaimed = clew_channel_set_new();
    ClewProbeResult *probe = &g_array_index(decoder->probes, ClewProbeResult, 0);
    const ClewProbeResult *last = probe + decoder->probes->len;
    for (guint32 i = probe->n_started; i < stream->operations.count; i++) {
        for (; probe < last && probe->n_started <= i; probe++)
            note_probe(unclaimed, probe);
        ClewOperation *receive = &stream->operations.at[i];
        ClewChannel channel = {(guint32)receive->peer, 0, (guint64)receive->tag, receive->object};
        const ClewProbeResult *seen =
            clew_operation_receives(receive) ? g_hash_table_lookup(unclaimed, &channel) : NULL;
        if (!seen)
            continue;
        receive->traits |= seen->traits;
        ClewExtra extra = *clew_stream_extra(stream, receive);
        extra.probe = seen->call;
        receive->extra = g_array_append_val(stream->extras, extra)->len - 1;
        g_hash_table_remove(unclaimed, &channel);
    }
}

void clew_order_events(ClewDecoder *decoder) {
    number_events(decoder);
    if (decoder->probes->len > 0)
        pass_probes_on(decoder);
}
