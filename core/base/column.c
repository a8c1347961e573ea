#include "base/column.h"

#include <string.h>

/* Marks rows whose code is an index into `boxed`, whatever the kind of the value there. */
enum { BOXED = CLEW_LIST };

void clew_column_clear(ClewColumn *column) {
    g_free(column->codes);
    g_free(column->kinds);
    g_clear_pointer(&column->boxed, g_array_unref);
    clew_arena_clear(&column->arena);
    *column = (ClewColumn){0};
}

static guint8 width_for(gint64 code) {
    if (code == CLEW_NIL_CODE || (code > G_MININT8 && code <= G_MAXINT8))
        return 1;
    if (code > G_MININT16 && code <= G_MAXINT16)
        return 2;
    return code > G_MININT32 && code <= G_MAXINT32 ? 4 : 8;
}

static inline void store(gpointer codes, guint8 width, guint32 row, gint64 code) {
    gboolean nil = code == CLEW_NIL_CODE;
    if (width == 1)
        ((gint8 *)codes)[row] = (gint8)(nil ? G_MININT8 : code);
    else if (width == 2)
        ((gint16 *)codes)[row] = (gint16)(nil ? G_MININT16 : code);
    else if (width == 4)
        ((gint32 *)codes)[row] = (gint32)(nil ? G_MININT32 : code);
    else
        ((gint64 *)codes)[row] = code;
}

static void reserve(ClewColumn *column, guint32 n_rows) {
    column->capacity = MAX(n_rows, (guint32)MIN((guint64)n_rows * 3 / 2 + 16, G_MAXUINT32));
    column->codes = g_realloc_n(column->codes, column->capacity, column->width);
    if (column->kinds)
        column->kinds = g_realloc(column->kinds, column->capacity);
}

static void widen(ClewColumn *column, guint8 width) {
    if (column->width == 0 && column->length > 0)
        width = MAX(width, width_for(column->constant));
    column->capacity = MAX(column->capacity, column->length + 1);
    gpointer codes = g_malloc_n(column->capacity, width);
    for (guint32 row = 0; row < column->length; row++)
        store(codes, width, row, clew_column_code(column, row));
    g_free(column->codes);
    column->codes = codes;
    column->width = width;
}

static gint64 encode(ClewColumn *column, ClewValue value, guint8 *kind) {
    *kind = (guint8)value.kind;
    if (value.kind == CLEW_NIL)
        return CLEW_NIL_CODE;
    if (value.kind == CLEW_STRING)
        return value.string;
    if (clew_value_is_number(value) && value.integer != CLEW_NIL_CODE)
        return value.integer;
    if (!column->boxed)
        column->boxed = g_array_new(FALSE, FALSE, sizeof(ClewValue));
    ClewValue copy = clew_value_copy(value, &column->arena);
    g_array_append_val(column->boxed, copy);
    *kind = BOXED;
    return column->boxed->len - 1;
}

static gboolean stays_constant(ClewColumn *column, guint32 row, gint64 code, guint8 kind) {
    if (column->width != 0 || row > column->length)
        return FALSE;
    if (column->length > 0 && (code != column->constant || kind != column->kind))
        return FALSE;
    column->constant = code;
    column->kind = kind;
    column->length = MAX(column->length, row + 1);
    return TRUE;
}

static void store_kind(ClewColumn *column, guint32 row, guint8 kind) {
    if (column->kind == CLEW_NIL)
        column->kind = kind;
    if (!column->kinds && kind != column->kind && kind != CLEW_NIL)
        column->kinds = memset(g_malloc(column->capacity), column->kind, column->capacity);
    if (column->kinds)
        column->kinds[row] = kind;
}

void clew_column_set(ClewColumn *column, guint32 row, ClewValue value) {
    if (value.kind == CLEW_NIL && row >= column->length)
        return;
    guint8 kind;
    gint64 code = encode(column, value, &kind);
    if (stays_constant(column, row, code, kind))
        return;
    if (width_for(code) > column->width)
        widen(column, width_for(code));
    if (row >= column->capacity)
        reserve(column, row + 1);
    for (; column->length <= row; column->length++)
        store(column->codes, column->width, column->length, CLEW_NIL_CODE);
    store(column->codes, column->width, row, code);
    store_kind(column, row, kind);
}

void clew_column_reorder(ClewColumn *column, const guint32 *sources, guint32 n_rows) {
    if (column->length == 0)
        return;
    ClewColumn reordered = {.divisor = column->divisor};
    column->divisor = 0;
    for (guint32 row = 0; row < n_rows; row++)
        clew_column_set(&reordered, row, clew_column_get(column, sources[row]));
    clew_column_clear(column);
    *column = reordered;
}
