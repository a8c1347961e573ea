/* Data records: what was in each operation's buffers. They stay out of the kinds, which the turns
 * of a loop could otherwise not share. */
#include "formats/stream/decoder.h"

#include <stdlib.h>

static int compare_detours(gconstpointer a, gconstpointer b) {
    const ClewDetour *x = a;
    const ClewDetour *y = b;
    return x->call != y->call ? CLEW_COMPARE(x->call, y->call) : CLEW_COMPARE(x->index, y->index);
}

G_NO_INLINE static const ClewDetour *find_detour(const ClewDecoder *decoder, ClewCall call,
                                                 guint32 index) {
    return bsearch(&(ClewDetour){call, index}, decoder->detours.at, decoder->detours.count,
                   sizeof(ClewDetour), compare_detours);
}

/* Of those that the call or a later one started. It is nearly always among the last few. */
static inline guint32 find_first_started(const ClewStream *stream, ClewCall call) {
    enum { NEAR = 8 };
    const ClewOperation *operations = stream->operations.at;
    guint32 high = stream->operations.count;
    guint32 low = high - MIN(high, NEAR);
    if (low == 0 || operations[low - 1].start < call) {
        while (high > low && operations[high - 1].start >= call)
            high--;
        return high;
    }
    for (guint32 step = NEAR; low > 0 && operations[low - 1].start >= call; step *= 2) {
        high = low - 1;
        low -= MIN(low, step);
    }
    while (low < high) {
        guint32 middle = low + (high - low) / 2;
        if (operations[middle].start < call)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline ClewType type_of(const ClewStream *stream, guint32 operation) {
    return clew_kind_type(clew_stream_kind(stream, &stream->operations.at[operation]));
}

static inline gboolean has_started(const ClewStream *stream, ClewCall call, guint64 operation) {
    return operation < stream->operations.count && stream->operations.at[operation].start == call;
}

G_ALWAYS_INLINE static inline guint32 find_operation(const ClewDecoder *decoder, ClewCall call,
                                                     guint64 index, gboolean is_incoming) {
    const ClewStream *stream = decoder->stream;
    if (G_UNLIKELY(index >= CLEW_NONE || call == CLEW_NONE))
        return CLEW_NONE;
    if (G_UNLIKELY(decoder->detours.count) &&
        decoder->detours.at[decoder->detours.count - 1].call >= call) {
        const ClewDetour *detour = find_detour(decoder, call, (guint32)index);
        if (detour)
            return detour->operation;
    }
    guint64 operation = find_first_started(stream, call) + index;
    if (!has_started(stream, call, operation))
        return CLEW_NONE;
    /* An exchange's receive follows its send. */
    if (is_incoming && type_of(stream, (guint32)operation) == CLEW_WRITE &&
        clew_stream_site(stream, call)->role == CLEW_CALL_EXCHANGE &&
        has_started(stream, call, operation + 1))
        operation++;
    return (guint32)operation;
}

guint32 clew_find_operation(const ClewDecoder *decoder, ClewCall call, guint64 index,
                            gboolean is_incoming) {
    return find_operation(decoder, call, index, is_incoming);
}

static gint64 read_value(ClewBytes *body) {
    ClewValue value = clew_real(clew_bytes_real(body));
    return value.kind == CLEW_NIL ? CLEW_NIL_CODE : value.integer;
}

void clew_read_contents(ClewBytes *body, guint flags, gint64 *codes) {
#define CODE(name) codes[CLEW_FIELD_##name - CLEW_FIELD_DIGEST]
    if (flags & CLEW_DATA_DIGEST) {
        gint64 digest = (gint64)clew_bytes_fixed(body);
        CODE(DIGEST) = MAX(digest, CLEW_NIL_CODE + 1);
    }
    if (flags & CLEW_DATA_IRREGULAR) {
        CODE(NANS) = (gint64)(clew_bytes_number(body) & G_MAXINT64);
        CODE(INFINITIES) = (gint64)(clew_bytes_number(body) & G_MAXINT64);
    } else if (flags & CLEW_DATA_FLOATING) {
        CODE(NANS) = CODE(INFINITIES) = 0;
    }
    if (flags & CLEW_DATA_VALUES) {
        CODE(LEAST) = read_value(body);
        CODE(GREATEST) = read_value(body);
        CODE(TOTAL) = read_value(body);
    }
}

G_ALWAYS_INLINE static inline void keep_buffer(ClewStream *stream, guint32 operation,
                                               ClewStreamBuffer buffer) {
    ClewType type = type_of(stream, operation);
    gboolean is_incoming = (buffer.flags & CLEW_DATA_INCOMING) != 0;
    if (is_incoming == (type == CLEW_READ) && !clew_type_is_mark(type)) {
        while (stream->buffers.count <= operation)
            *CLEW_APPEND(stream, stream->buffers) = (ClewStreamBuffer){0};
        stream->buffers.at[operation] = buffer;
    } else if (type >= CLEW_MULTICAST && !clew_type_is_mark(type)) {
        clew_column_set_any(&stream->filled_buffer_of, operation,
                            clew_int(stream->filled_buffers.count));
        *CLEW_APPEND(stream, stream->filled_buffers) = buffer;
    }
}

void clew_read_data(ClewDecoder *decoder, ClewBytes *record) {
    ClewStream *stream = decoder->stream;
    ClewBytes body = *record;
    ClewCall call = clew_call_before(decoder, clew_bytes_number(&body), &body);
    guint64 index = clew_bytes_number(&body);
    guint8 flags = (guint8)clew_bytes_number(&body);
    decoder->address += (guint64)clew_bytes_signed(&body);
    gsize length = (gsize)(body.end - body.next);
    ClewStreamBuffer buffer = {decoder->address,
                               (guint64)(body.next - stream->start) & (G_MAXUINT64 >> 16),
                               (guint8)MIN(length, G_MAXUINT8), flags};
    if (G_UNLIKELY(flags & (CLEW_DATA_IRREGULAR | CLEW_DATA_VALUES) || length < sizeof(guint64))) {
        ClewBytes rest = body;
        gint64 unused[CLEW_FIELD_ADDRESS - CLEW_FIELD_DIGEST];
        clew_read_contents(&rest, flags, unused);
        body.damaged = rest.damaged;
    }
    record->damaged = body.damaged;
    guint32 operation =
        body.damaged ? CLEW_NONE : find_operation(decoder, call, index, flags & CLEW_DATA_INCOMING);
    if (G_LIKELY(operation != CLEW_NONE))
        keep_buffer(stream, operation, buffer);
}
