/* A loop's records differ in little but their ticks and digests. Those go into lanes of their own,
 * so that the rest is a few long repeats, which Zstandard finds at the speed of a comparison. */
#include "format/blocks.h"

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

enum { SHAPES, TICKS, DIGESTS, N_LANES };

enum {
    DIGEST_BYTES = 8,
    SHORTEST_DATA = DIGEST_BYTES + 4,
    STRIDE = 16, /* short records are copied this many bytes at a time */
    SLACK = 0x80 + 2 * STRIDE,
};

void clew_block_codec_clear(ClewBlockCodec *codec) {
    ZSTD_freeCCtx(codec->compressor);
    ZSTD_freeDCtx(codec->decompressor);
    clew_byte_array_clear(&codec->lanes);
    *codec = (ClewBlockCodec){0};
}

static uint64_t checksum_of(ClewBytes block) {
    block.next += offsetof(ClewBlockHeader, start);
    return XXH3_64bits(block.next, clew_bytes_length(block));
}

/* It may read and write up to STRIDE bytes more. */
CLEW_INLINE uint8_t *copy_short(uint8_t *out, const uint8_t *in, size_t size) {
    memcpy(out, in, STRIDE);
    for (size_t done = STRIDE; __builtin_expect(done < size, 0); done += STRIDE)
        memcpy(out + done, in + done, STRIDE);
    return out + size;
}

/* Up to 3 bytes. */
CLEW_INLINE size_t measure_ticks(const uint8_t *ticks) {
    return 1U + (ticks[0] >= 0x80) + ((ticks[0] & ticks[1]) >= 0x80);
}

static bool is_definition(ClewRecord type) {
    return type == CLEW_RECORD_MODULE || type == CLEW_RECORD_SITE || type == CLEW_RECORD_CALLER ||
           type == CLEW_RECORD_SCRIPT_CALLER || type == CLEW_RECORD_CONTEXT ||
           type == CLEW_RECORD_VARIABLE || type == CLEW_RECORD_EXCEPTION ||
           type == CLEW_RECORD_FAULT;
}

/* In the lane of shapes, a record that has given up bytes has this bit in its type, and a length
 * of one byte for what is left. */
enum { IS_SPLIT = 0x80 };

/* Returns where the next record starts, or NULL if this one is not of the usual kinds. */
CLEW_INLINE const uint8_t *split_record(const uint8_t *in, uint8_t **lanes) {
    ClewRecord type = in[0];
    size_t length = in[1];
    const uint8_t *body = in + 2;
    size_t n_ticks = measure_ticks(body);
    if (length >= 0x80)
        return NULL;
    if (clew_record_has_ticks(type) && n_ticks <= length && body[n_ticks - 1] < 0x80) {
        memcpy(lanes[TICKS], body, sizeof(uint32_t));
        lanes[TICKS] += n_ticks;
        body += n_ticks;
        length -= n_ticks;
    } else if (type == CLEW_RECORD_DATA && length >= SHORTEST_DATA) {
        length -= DIGEST_BYTES;
        lanes[DIGESTS] = mempcpy(lanes[DIGESTS], body + length, DIGEST_BYTES);
    } else {
        return NULL;
    }
    lanes[SHAPES][0] = (uint8_t)(type | IS_SPLIT);
    lanes[SHAPES][1] = (uint8_t)length;
    lanes[SHAPES] = copy_short(lanes[SHAPES] + 2, body, length);
    return in + 2 + in[1];
}

/* Any other record follows a zero, as it is. Returns whether one is a definition. */
static bool split(ClewBytes records, uint8_t **ends) {
    uint8_t *lanes[] = {ends[SHAPES], ends[TICKS], ends[DIGESTS]};
    bool has_definitions = false;
    for (const uint8_t *in = records.next; in < records.end;) {
        const uint8_t *next = records.end - in >= SLACK ? split_record(in, lanes) : NULL;
        if (__builtin_expect(!next, 0)) {
            ClewBytes rest = {in, records.end};
            has_definitions |= is_definition(clew_bytes_record(&rest, &CLEW_NO_BYTES));
            next = rest.damaged || rest.next == in ? records.end : rest.next;
            *lanes[SHAPES] = 0;
            lanes[SHAPES] = clew_put_bytes(lanes[SHAPES] + 1, in, (size_t)(next - in));
        }
        in = next;
    }
    memcpy(ends, lanes, sizeof lanes);
    return has_definitions;
}

/* Ticks do not repeat, so the search for repeats there is as hasty as it can be. */
static bool compress(ZSTD_CCtx *compressor, ClewBytes lane, bool is_noise, ClewByteArray *block) {
    enum { LEAST_HASH_BITS = 6, LONGEST_LEAST_MATCH = 7 };
    size_t room = ZSTD_compressBound(clew_bytes_length(lane));
    uint8_t *out = clew_byte_array_reserve(block, room);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_hashLog, is_noise ? LEAST_HASH_BITS : 0);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_minMatch, LONGEST_LEAST_MATCH);
    size_t size =
        out ? ZSTD_compress2(compressor, out, room, lane.next, clew_bytes_length(lane)) : 0;
    block->size += ZSTD_isError(size) ? 0 : size;
    return out && !ZSTD_isError(size);
}

bool clew_block_pack(ClewBlockCodec *codec, ClewBytes records, uint64_t start, uint64_t end,
                     ClewByteArray *block) {
    size_t room = clew_bytes_length(records) + SLACK;
    uint8_t *memory = clew_byte_array_reserve(&codec->lanes, (N_LANES + 1) * room);
    codec->compressor = codec->compressor ? codec->compressor : ZSTD_createCCtx();
    block->size = 0;
    if (room > CLEW_MOST_BLOCK_BYTES || !memory || !codec->compressor ||
        !clew_byte_array_reserve(block, sizeof(ClewBlockHeader)))
        return false;
    uint8_t *const starts[] = {memory, memory + 2 * room, memory + 3 * room};
    uint8_t *ends[] = {starts[SHAPES], starts[TICKS], starts[DIGESTS]};
    bool has_definitions = split(records, ends);
    block->size = sizeof(ClewBlockHeader);
    for (int lane = 0; lane < N_LANES; lane++)
        if (!compress(codec->compressor, (ClewBytes){starts[lane], ends[lane]}, lane == TICKS,
                      block))
            return false;
    ClewBlockHeader *header = (ClewBlockHeader *)block->data;
    *header = (ClewBlockHeader){.start = htole64(start),
                                .end = htole64(end),
                                .size = htole32((uint32_t)(block->size - sizeof *header)),
                                .has_definitions = htole32(has_definitions)};
    header->checksum = htole64(checksum_of(clew_byte_array_bytes(block)));
    return true;
}

/* The lanes have SLACK bytes behind them. Returns NULL if they do not fit together. */
static uint8_t *join(const ClewBytes *given, uint8_t *out) {
    ClewBytes shapes = given[SHAPES];
    const uint8_t *ticks = given[TICKS].next;
    const uint8_t *digests = given[DIGESTS].next;
    while (shapes.next < shapes.end) {
        uint8_t type = *shapes.next++;
        ClewBytes body = clew_bytes_part(&shapes);
        size_t length = clew_bytes_length(body);
        if (__builtin_expect(!(type & IS_SPLIT), 0)) {
            out = mempcpy(out, body.next, length);
            continue;
        }
        uint8_t *record = out;
        if (type == (CLEW_RECORD_DATA | IS_SPLIT)) {
            out = mempcpy(copy_short(out + 2, body.next, length), digests, DIGEST_BYTES);
            digests += DIGEST_BYTES;
        } else {
            size_t n_ticks = measure_ticks(ticks);
            memcpy(out + 2, ticks, sizeof(uint32_t));
            out = copy_short(out + 2 + n_ticks, body.next, length);
            ticks += n_ticks;
        }
        record[0] = type & (uint8_t)~IS_SPLIT;
        record[1] = (uint8_t)(out - record - 2);
        if (shapes.damaged || ticks > given[TICKS].end || digests > given[DIGESTS].end)
            return NULL;
    }
    return shapes.damaged ? NULL : out;
}

/* Sets where each lane's frame is, and returns how many bytes they hold in all; or SIZE_MAX. */
static size_t find_frames(ClewBytes rest, ClewBytes *frames) {
    size_t total = 0;
    for (int lane = 0; lane < N_LANES; lane++) {
        size_t size = ZSTD_findFrameCompressedSize(rest.next, clew_bytes_length(rest));
        unsigned long long content = ZSTD_getFrameContentSize(rest.next, clew_bytes_length(rest));
        if (ZSTD_isError(size) || content > CLEW_MOST_BLOCK_BYTES)
            return SIZE_MAX;
        frames[lane] = (ClewBytes){rest.next, rest.next + size};
        rest.next += size;
        total += content;
    }
    return total;
}

bool clew_block_unpack(ClewBlockCodec *codec, ClewBytes block, ClewByteArray *records) {
    const ClewBlockHeader *header = (const ClewBlockHeader *)block.next;
    ClewBytes lanes[N_LANES];
    if (clew_bytes_length(block) < sizeof *header ||
        le64toh(header->checksum) != checksum_of(block))
        return false;
    size_t total = find_frames((ClewBytes){block.next + sizeof *header, block.end}, lanes);
    if (total == SIZE_MAX)
        return false;
    uint8_t *memory = clew_byte_array_reserve(&codec->lanes, total + SLACK);
    codec->decompressor = codec->decompressor ? codec->decompressor : ZSTD_createDCtx();
    records->has_failed |= !memory || !codec->decompressor;
    if (records->has_failed || !clew_byte_array_reserve(records, total + SLACK))
        return false;
    for (int lane = 0; lane < N_LANES; lane++) {
        size_t size = ZSTD_decompressDCtx(codec->decompressor, memory, total, lanes[lane].next,
                                          clew_bytes_length(lanes[lane]));
        if (ZSTD_isError(size))
            return false;
        lanes[lane] = (ClewBytes){memory, memory + size};
        memory += size;
        total -= size;
    }
    uint8_t *end = join(lanes, records->data + records->size);
    records->size = end ? (size_t)(end - records->data) : records->size;
    return end;
}
