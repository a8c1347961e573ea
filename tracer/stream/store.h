/* Lays out a stream's file behind its opening: the open block, tallies and finished blocks. At the
 * size limit the later three quarters become a ring, whose oldest blocks give way to an
 * abridgement.
 *
 * Nothing that the published index leads to is ever overwritten, so the file is sound whenever the
 * process dies. The functions return 0, an errno, or CLEW_STORE_IS_FULL. */
#pragma once

#include "format/blocks.h"

#include <sys/types.h>

enum { CLEW_STORE_IS_FULL = -1 };

typedef struct {
    off_t start;
    off_t end;
} ClewExtent;

/* `indexes` is the file's own, and the first open block follows it. */
void clew_store_begin(ClewStreamIndexes *indexes, ClewExtent open_block);

/* How large an open block should get. */
size_t clew_store_block_bytes(void);

/* Why the file may be no larger. */
ClewStop clew_store_limit(void);

/* The position of the open block's first record. */
uint64_t clew_store_position(void);

/* The size that the file has to keep, or 0 if it may end with the open block's last record. */
off_t clew_store_size(void);

/* Lets the open block have at least `least` bytes and at most `most`. Unless it may move, which it
 * may only if it is empty, that works only while it is the last thing in the file. The caller has
 * to map it anew, and then to open it. */
int clew_store_widen(size_t least, size_t most, bool may_move, ClewExtent *open_block);

/* Compresses the records of the open block. The caller has to zero them, and then to open it. */
int clew_store_finish(ClewBytes records);

void clew_store_open(void);

/* Puts the pages into the file, and maps that part of it in their place. */
int clew_store_share(void *pages, size_t size);

/* Drops the later half of a stream that has stopped, if it has finished blocks. The open block is
 * then the first one again, which the caller has to map, zero and open. */
bool clew_store_shrink(ClewExtent *open_block);
