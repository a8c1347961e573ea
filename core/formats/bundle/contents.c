#include "formats/bundle/contents.h"

#include "history/details/contents.h"

#include <string.h>

enum { BLOCK = CLEW_ROWS_A_PACKED_BLOCK, N_FIELDS = CLEW_N_CONTENTS_FIELDS };

#define AT(name) (CLEW_FIELD_##name - CLEW_FIELD_DIGEST)

/* The buffers of one side, for a block of rows. */
typedef struct {
    const ClewStreamBuffer *buffers[BLOCK];
    guint flags; /* of all of them */
    gint64 codes[N_FIELDS][BLOCK + 8];
} Side;

static const ClewStreamBuffer no_buffer;

/* A pack without the user's data has 0. */
static inline gint64 address_of(const ClewStreamBuffer *buffer) {
    return buffer->address ? (gint64)buffer->address : CLEW_NIL_CODE;
}

/* Most blocks have only digests and finite numbers. The decoder has seen that the bytes are there.
 */
static void read_plain(const ClewStream *stream, Side *restrict side, guint32 count) {
    for (guint32 i = 0; i < count; i++) {
        const ClewStreamBuffer *buffer = side->buffers[i];
        gint64 digest = CLEW_NIL_CODE;
        if (buffer->flags & CLEW_DATA_DIGEST) {
            memcpy(&digest, stream->start + buffer->offset, sizeof digest);
            digest = MAX(GINT64_FROM_LE(digest), CLEW_NIL_CODE + 1);
        }
        side->codes[AT(DIGEST)][i] = digest;
        side->codes[AT(NANS)][i] = buffer->flags & CLEW_DATA_FLOATING ? 0 : CLEW_NIL_CODE;
        side->codes[AT(ADDRESS)][i] = address_of(buffer);
    }
    memcpy(side->codes[AT(INFINITIES)], side->codes[AT(NANS)], count * sizeof(gint64));
}

static void read_any(const ClewStream *stream, Side *side, guint32 count) {
    for (guint32 i = 0; i < count; i++) {
        const ClewStreamBuffer *buffer = side->buffers[i];
        const guint8 *bytes = stream->start + buffer->offset;
        gint64 codes[N_FIELDS];
        for (int k = 0; k < N_FIELDS; k++)
            codes[k] = CLEW_NIL_CODE;
        clew_read_contents(&(ClewBytes){bytes, bytes + buffer->length}, buffer->flags, codes);
        codes[AT(ADDRESS)] = address_of(buffer);
        for (int k = 0; k < N_FIELDS; k++)
            side->codes[k][i] = codes[k];
    }
}

static void append_side(const ClewStream *stream, Side *side, guint32 count,
                        ClewColumn *const *columns, guint32 first) {
    gboolean is_plain = !(side->flags & (CLEW_DATA_IRREGULAR | CLEW_DATA_VALUES));
    (is_plain ? read_plain : read_any)(stream, side, count);
    for (guint k = 0; k < N_FIELDS; k++) {
        gboolean is_value = clew_field_is_value(CLEW_FIELD_DIGEST + k);
        if (!is_value || !is_plain)
            clew_column_append_codes(columns[k], first, side->codes[k], count,
                                     is_value ? CLEW_REAL : CLEW_INT);
    }
}

void clew_add_contents_columns(const ClewStream *stream, const guint32 *operations, guint32 count,
                               ClewColumn *const *columns, guint32 first) {
    Side side;
    side.flags = 0;
    for (guint32 i = 0; stream->buffers.count > 0 && i < count; i++) {
        side.buffers[i] =
            operations[i] < stream->buffers.count ? &stream->buffers.at[operations[i]] : &no_buffer;
        side.flags |= side.buffers[i]->flags;
    }
    if (stream->buffers.count > 0)
        append_side(stream, &side, count, columns + CLEW_FIELD_DIGEST, first);
    if (stream->filled_buffers.count == 0)
        return;
    gint64 numbers[BLOCK];
    clew_column_gather(&stream->filled_buffer_of, operations, count, numbers);
    side.flags = 0;
    for (guint32 i = 0; i < count; i++) {
        side.buffers[i] = numbers[i] >= 0 ? &stream->filled_buffers.at[numbers[i]] : &no_buffer;
        side.flags |= side.buffers[i]->flags;
    }
    if (side.flags)
        append_side(stream, &side, count, columns + CLEW_FIELD_GOT_DIGEST, first);
}
