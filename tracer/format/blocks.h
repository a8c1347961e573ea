/* The compressed blocks of a stream, and the index that leads to them. docs/bundle-format.md
 * describes both. A *position* counts the bytes of the records after the opening, as if none had
 * been compressed or dropped. All numbers are little-endian. */
#pragma once

#include "format/byte-array.h"

/* Blocks of this many bytes of records stay in the processor's cache. */
enum { CLEW_USUAL_BLOCK_BYTES = 1 << 18, CLEW_MOST_BLOCK_BYTES = 1 << 30 };

/* Offsets are in the file, and 0 where there is no such thing. */
typedef struct CLEW_UNALIGNED {
    uint64_t first_block;
    uint64_t abridgement;  /* the block that stands for the positions... */
    uint64_t gap_start;    /* ...from here... */
    uint64_t gap_end;      /* ...to here */
    uint64_t blocks_end;   /* the position at which the open block starts */
    uint64_t open_block;   /* plain records up to a zero */
    uint64_t last_tallies; /* a ClewTalliesHeader */
} ClewStreamIndex;

/* The body of the index record. The writer fills the index that is not in use, and then counts on.
 */
typedef struct CLEW_UNALIGNED {
    uint8_t generation;
    ClewStreamIndex indexes[2];
} ClewStreamIndexes;

typedef struct CLEW_UNALIGNED {
    uint64_t next;     /* the offset of the block that follows; it is filled in later */
    uint64_t checksum; /* of all that follows, to the end of the block */
    uint64_t start;    /* positions */
    uint64_t end;
    uint32_t size; /* of what follows the header */
    uint32_t has_definitions;
} ClewBlockHeader;

/* It lies just before its tallies, which start a page. */
typedef struct CLEW_UNALIGNED {
    uint64_t previous;
    uint64_t size;
} ClewTalliesHeader;

/* What one thread needs to pack and unpack. Zeroed at first. */
typedef struct {
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
    ClewByteArray lanes;
} ClewBlockCodec;

void clew_block_codec_clear(ClewBlockCodec *codec);

/* Replaces `block` with a header and these whole records, which stand for the positions from
 * `start` to `end`. Returns false for lack of memory. */
bool clew_block_pack(ClewBlockCodec *codec, ClewBytes records, uint64_t start, uint64_t end,
                     ClewByteArray *block);

/* Appends the records of a block with its header. Returns false if it is damaged, or if
 * `records->has_failed`. */
bool clew_block_unpack(ClewBlockCodec *codec, ClewBytes block, ClewByteArray *records);
