#include "base/containers/column-buffer.h"

#include "base/memory.h"

enum { BLOCK = CLEW_ROWS_A_PACKED_BLOCK };

void clew_column_buffer_flush(ClewColumnBuffer *buffer, ClewColumn *column) {
    if (buffer->kind == CLEW_NIL)
        return;
    guint32 end = BLOCK;
    while (buffer->codes[end - 1] == CLEW_NIL_CODE)
        end--;
    guint32 i = 0;
    for (; i < end && buffer->first + i < column->length; i++)
        if (buffer->codes[i] != CLEW_NIL_CODE)
            clew_column_set(column, buffer->first + i,
                            buffer->kind == CLEW_STRING
                                ? clew_string((ClewQuark)buffer->codes[i])
                                : (ClewValue){buffer->kind, .integer = buffer->codes[i]});
    clew_column_append_codes(column, buffer->first + i, buffer->codes + i, end - i, buffer->kind);
    buffer->kind = CLEW_NIL;
}

CLEW_VECTORISED static void begin_block(ClewColumnBuffer *buffer, guint32 row, ClewKind kind) {
    buffer->first = row / BLOCK * BLOCK;
    buffer->kind = kind;
#pragma omp simd
    for (gsize i = 0; i < BLOCK; i++)
        buffer->codes[i] = CLEW_NIL_CODE;
}

void clew_column_buffer_set_any(ClewColumnBuffer *buffer, ClewColumn *column, guint32 row,
                                ClewValue value) {
    gboolean is_empty = buffer->kind == CLEW_NIL;
    gboolean is_earlier = !is_empty && row < buffer->first;
    gboolean is_within = !is_empty && row - buffer->first < BLOCK;
    gboolean has_code = value.kind == CLEW_STRING ||
                        (clew_value_is_number(value) && value.integer != CLEW_NIL_CODE);
    if (!is_earlier)
        clew_column_buffer_flush(buffer, column);
    if (is_earlier || is_within || !has_code || row < column->length) {
        clew_column_set(column, row, value);
        return;
    }
    begin_block(buffer, row, value.kind);
    buffer->codes[row % BLOCK] = value.kind == CLEW_STRING ? value.string : value.integer;
}
