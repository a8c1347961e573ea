/* The records that stand for dropped calls. */
#include "base/limits.h"
#include "formats/stream/decoder.h"

static guint64 count_dropped(const ClewDecoder *decoder) {
    const GArray *skips = decoder->skips;
    return skips->len ? g_array_index(skips, ClewSkip, skips->len - 1).n_dropped : 0;
}

ClewCall clew_find_skipped_call(const ClewDecoder *decoder, guint64 distance, ClewBytes *body) {
    const ClewSkip *skips = (const ClewSkip *)decoder->skips->data;
    guint32 count = decoder->stream->calls.count;
    guint64 n_entered = count + count_dropped(decoder);
    body->damaged |= distance >= n_entered;
    guint64 number = n_entered - 1 - distance;
    guint low = 0;
    for (guint high = decoder->skips->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (skips[middle].call + skips[middle].n_dropped <= number)
            low = middle + 1;
        else
            high = middle;
    }
    guint64 call = number - (low ? skips[low - 1].n_dropped : 0);
    return call < (low < decoder->skips->len ? skips[low].call : count) && !body->damaged
               ? (ClewCall)call
               : CLEW_NONE;
}

static void read_skip(ClewDecoder *decoder, ClewBytes *body) {
    ClewSkip skip = {decoder->stream->calls.count,
                     count_dropped(decoder) + (guint64)clew_bytes_time(body)};
    decoder->n_requests += (guint64)clew_bytes_time(body);
    guint32 n_handles = clew_bytes_index(body, CLEW_LONGEST_LIST) + 1;
    body->damaged |= skip.n_dropped > CLEW_LATEST_TIME;
    if (body->damaged)
        return;
    g_array_set_size(decoder->newest, MAX(decoder->newest->len, n_handles));
    g_array_append_val(decoder->skips, skip);
    decoder->first_unskipped = skip.call;
    decoder->first_abridged = MIN(decoder->first_abridged, skip.call);
    decoder->thread->overhead = 0;
}

static guint32 lane_of(const ClewSite *site, ClewTurnKind kind) {
    if (kind != CLEW_TURN_COLLECTIVE || site->role == CLEW_CALL_MULTICAST ||
        site->role == CLEW_CALL_COLLECTIVE)
        return CLEW_LANE_EVENTS;
    return site->function->scope > CLEW_OVER_OBJECT ? CLEW_LANE_MAKING : CLEW_LANE_OTHERS;
}

static void read_turns(ClewDecoder *decoder, ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    guint32 site = clew_bytes_index(body, stream->sites->len);
    guint32 object = clew_bytes_index(body, stream->objects->len);
    ClewDroppedTurns turns = {.before = stream->calls.count,
                              .comm = object + 1,
                              .kind = clew_bytes_index(body, CLEW_N_TURN_KINDS)};
    guint32 preparation = clew_bytes_index(body, decoder->prepared->len + 1);
    guint32 peer = clew_bytes_index(body, G_MAXINT32);
    turns.tag = (gint32)clew_bytes_index(body, (gsize)G_MAXINT32 + 1);
    turns.stride = clew_bytes_index(body, G_MAXUINT16 + 1);
    turns.count = clew_bytes_signed(body);
    body->damaged |=
        turns.count > CLEW_LATEST_TIME || turns.count < (turns.stride ? -CLEW_LATEST_TIME : 0);
    if (body->damaged)
        return;
    turns.site = clew_find_stack(decoder, site, 0);
    turns.peer = turns.kind <= CLEW_TURN_RECEIVE
                     ? clew_stream_world_rank(stream, clew_stream_object(stream, object), peer)
                     : (gint32)peer;
    ClewStreamTurns own = {
        turns, stream->operations.count,
        preparation ? clew_ids_get(decoder->prepared, preparation - 1)
                    : lane_of(&g_array_index(stream->sites, ClewSite, site), turns.kind)};
    if (turns.peer >= 0 && (guint32)turns.peer < stream->process.n_procs)
        g_array_append_val(stream->turns, own);
}

static void read_totals(ClewDecoder *decoder, ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    guint32 site = clew_bytes_index(body, stream->sites->len);
    guint32 context = clew_bytes_index(body, decoder->n_contexts + 1);
    ClewDroppedTotals totals = {.comm = clew_bytes_index(body, stream->objects->len + 1),
                                .abridgement = stream->abridgements->len,
                                .is_seen = body->end <= decoder->seen_end};
    totals.calls = clew_bytes_number(body);
    totals.time = (guint64)clew_bytes_time(body);
    totals.bytes = clew_bytes_number(body);
    if (body->damaged)
        return;
    ClewSite *own = &g_array_index(stream->sites, ClewSite, site);
    own->n_calls = (guint32)MIN(own->n_calls + MIN(totals.calls, G_MAXINT32), G_MAXINT32);
    totals.site = clew_find_stack(decoder, site, context);
    g_array_append_val(stream->totals, totals);
}

ClewCall clew_stream_end_of_settled(const ClewStream *stream, ClewCall first) {
    ClewCall end = stream->calls.count;
    while (end > first && (clew_stream_duration(stream, end - 1) == CLEW_NIL_CODE ||
                           clew_column_code(&stream->misses, end - 1) != CLEW_NIL_CODE))
        end--;
    return end;
}

static void read_gap(ClewDecoder *decoder, ClewBytes *body) {
    ClewStream *stream = decoder->stream;
    ClewAbridgement own = {.first = decoder->first_abridged,
                           .end = stream->calls.count,
                           .is_seen = body->end <= decoder->seen_end};
    clew_bytes_number(body); /* the moment */
    own.from = clew_bytes_time(body);
    own.to = clew_bytes_time(body);
    gint64 first_event = clew_bytes_time(body);
    own.n_calls = (guint64)clew_bytes_time(body);
    own.n_errors = (guint64)clew_bytes_time(body);
    own.longest_pause = clew_bytes_time(body);
    own.busy = (guint64)clew_bytes_time(body);
    decoder->lost_requests |= clew_bytes_number(body) != 0;
    body->damaged |= own.first == CLEW_NONE;
    if (body->damaged)
        return;
    own.settled = clew_stream_end_of_settled(stream, own.first);
    stream->first_event = MIN(stream->first_event, first_event);
    stream->n_errors += own.n_errors;
    stream->time = decoder->clock.time = MAX(stream->time, own.to);
    decoder->first_abridged = CLEW_NONE;
    g_array_append_val(stream->abridgements, own);
}

void clew_read_abridging_record(ClewDecoder *decoder, ClewRecord type, ClewBytes *body) {
    if (type == CLEW_RECORD_SKIP)
        read_skip(decoder, body);
    else if (type == CLEW_RECORD_TURNS)
        read_turns(decoder, body);
    else if (type == CLEW_RECORD_TOTALS)
        read_totals(decoder, body);
    else if (type == CLEW_RECORD_ARRAY)
        clew_read_array(decoder, body);
    else
        read_gap(decoder, body);
}
