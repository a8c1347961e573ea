#include "formats/storage/compression.h"

enum { SHORTEST_COMPRESSED = 1 << 13 };

/* Returns the end of the last whole record within about a block's size, or NULL at damage. */
static const guint8 *find_block_end(ClewBytes rest, gboolean *is_last) {
    const guint8 *start = rest.next;
    for (ClewBytes body; !(*is_last = !clew_bytes_record(&rest, &body)) &&
                         rest.next - start < CLEW_USUAL_BLOCK_BYTES;)
        continue;
    return rest.damaged ? NULL : rest.next;
}

/* The zero after the last block is the open block. */
static gboolean add_blocks(ClewBytes rest, ClewByteArray *stored, ClewStreamIndex *index) {
    g_auto(ClewByteArray) block = {0};
    guint64 position = 0;
    index->first_block = htole64(stored->size);
    for (gboolean is_last = FALSE; !is_last;) {
        ClewBytes records = {rest.next, find_block_end(rest, &is_last)};
        if (records.end == records.next)
            break;
        if (!records.end || !clew_block_pack(clew_own_block_codec(), records, position,
                                             position + clew_bytes_length(records), &block))
            return FALSE;
        ((ClewBlockHeader *)block.data)->next = htole64(stored->size + block.size);
        clew_byte_array_add(stored, block.data, block.size);
        position += clew_bytes_length(records);
        rest.next = records.end;
    }
    index->blocks_end = htole64(position);
    index->open_block = htole64(stored->size);
    clew_byte_array_add(stored, "", 1);
    return !stored->has_failed;
}

static gboolean compress(ClewBytes plain, ClewByteArray *stored) {
    ClewBytes rest = {plain.next + sizeof(ClewStreamHeader), plain.end};
    ClewBytes body;
    ClewStreamIndexes indexes = {0};
    if (((const ClewStreamHeader *)plain.next)->version < 2 ||
        clew_bytes_record(&rest, &body) != CLEW_RECORD_PROCESS ||
        clew_bytes_record(&rest, &body) != CLEW_RECORD_STATE)
        return FALSE;
    clew_byte_array_add(stored, plain.next, (gsize)(rest.next - plain.next));
    clew_byte_array_add_record(stored, CLEW_RECORD_INDEX, NULL, 0,
                               (ClewBytes){(guint8 *)&indexes, (guint8 *)(&indexes + 1)});
    gsize place = stored->size - sizeof indexes;
    if (!add_blocks(rest, stored, indexes.indexes))
        return FALSE;
    memcpy(stored->data + place, &indexes, sizeof indexes);
    return TRUE;
}

void clew_stream_compress(ClewBytes plain, ClewByteArray *stored) {
    stored->size = 0;
    if (clew_bytes_length(plain) >= SHORTEST_COMPRESSED && compress(plain, stored))
        return;
    stored->size = 0;
    clew_byte_array_add(stored, plain.next, clew_bytes_length(plain));
}
