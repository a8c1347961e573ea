/* Gathers what a column gets one row at a time, in roughly ascending rows, and hands it over a
 * block at a time. Flush it before the column is read or changed in another way. */
#pragma once

#include "base/containers/column.h"

typedef struct {
    guint32 first; /* row */
    guint32 kind;  /* of the codes; CLEW_NIL while it holds none */
    gint64 codes[CLEW_ROWS_A_PACKED_BLOCK];
} ClewColumnBuffer;

void clew_column_buffer_flush(ClewColumnBuffer *buffer, ClewColumn *column);
void clew_column_buffer_set_any(ClewColumnBuffer *buffer, ClewColumn *column, guint32 row,
                                ClewValue value);

/* As clew_column_set(). */
G_ALWAYS_INLINE static inline void
clew_column_buffer_set(ClewColumnBuffer *buffer, ClewColumn *column, guint32 row, ClewValue value) {
    gint64 code = value.kind == CLEW_STRING ? value.string : value.integer;
    if (G_LIKELY(row - buffer->first < CLEW_ROWS_A_PACKED_BLOCK && value.kind == buffer->kind &&
                 value.kind != CLEW_NIL && code != CLEW_NIL_CODE))
        buffer->codes[row - buffer->first] = code;
    else
        clew_column_buffer_set_any(buffer, column, row, value);
}
