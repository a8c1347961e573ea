/* Reads a stretch of an event table into arrays, apart from the rest, so that several can be read
 * at once. It stops at the first row that is no ordinary event, or is faulty; those need the
 * table's own reader. */
#pragma once

#include "formats/table/cells.h"

enum { CLEW_CHUNK_ROWS = 1 << 15 };

typedef struct ClewChunkColumn ClewChunkColumn;

typedef struct {
    ClewCells cells; /* its `csv.next` is where it stopped */
    const char *start;
    guint32 n_rows;
    guint8 *flags;
    ClewChunkColumn *columns;
} ClewChunk;

/* `table` has read its header. */
void clew_chunk_init(ClewChunk *chunk, const ClewCells *table);
void clew_chunk_clear(ClewChunk *chunk);

/* Reads whole lines from `start` up to `end`, one a row. */
void clew_chunk_read(ClewChunk *chunk, const char *start, const char *end);

/* A column's values. For ids, they are the numbers, or nil. */
ClewCodes clew_chunk_codes(const ClewChunk *chunk, guint index);
