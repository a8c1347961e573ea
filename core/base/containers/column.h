/* An array of values that takes only the room they need: 0, 1, 2, 4 or 8 bytes a row.
 * A zeroed column is all nil, and so is every row that was never set. */
#pragma once

#include "base/value.h"

#define CLEW_NIL_CODE G_MININT64

/* Joins a mapped column's width if its codes are indexes into `quarks`. */
enum { CLEW_WIDTH_TRANSLATED = 16 };

/* In place of a width, for codes that lie in `blocks`. */
enum { CLEW_WIDTH_PACKED = 32, CLEW_ROWS_A_PACKED_BLOCK = 256 };

/* Its rows are differences from `base`, each of `width` bytes, with nil as in a column. */
typedef struct {
    gint64 base;
    guint32 place; /* in `codes`, in units of CLEW_ROWS_A_PACKED_BLOCK bytes */
    guint16 width;
    guint16 is_shared; /* another block has the same differences, and so the same place */
} ClewPackedBlock;

typedef struct {
    guint32 length;
    guint32 capacity;
    guint8 width;     /* bytes a code; with 0, every row below `length` has `constant` */
    guint8 kind;      /* of every row that is not nil, unless `kinds` is set */
    guint8 is_mapped; /* its codes lie in a file, and it cannot be changed */
    guint8 packs;     /* once it is no longer constant */
    gint64 constant;  /* a code */
    gpointer codes;   /* the integer, the real's bits, the quark, or an index into `boxed` */
    guint8 *kinds;
    double divisor; /* if not 0, integers read as reals divided by it: nanoseconds as seconds */
    GArray *boxed;  /* values that do not fit a code */
    ClewArena arena;
    ClewQuark *quarks;
    ClewPackedBlock *blocks; /* `capacity` is then the units that `codes` has room for */
    guint32 n_units;
    guint32 block_capacity;
    guint32 *recent_blocks; /* by a hash of their differences */
} ClewColumn;

void clew_column_clear(ClewColumn *column);
void clew_column_set_any(ClewColumn *column, guint32 row, ClewValue value);

/* Makes an empty column one for values of a single kind that lie near their neighbours, as times
 * do, or that repeat, as the sites of a loop do. It takes them quickly only many at a time. */
static inline void clew_column_pack(ClewColumn *column) {
    column->packs = TRUE;
}

/* Values as a column stores them, each with its ClewKind: nil, numbers and strings. */
typedef struct {
    const gint64 *codes;
    const guint8 *kinds;
    guint32 count;
} ClewCodes;

/* Sets the rows from `row` on, which is at least the column's length. */
void clew_column_append(ClewColumn *column, guint32 row, ClewCodes values);

/* The same for codes of one kind, among which may be CLEW_NIL_CODE. */
void clew_column_append_codes(ClewColumn *column, guint32 row, const gint64 *codes, guint32 count,
                              ClewKind kind);

/* The same for one code, `count` times. */
void clew_column_append_run(ClewColumn *column, guint32 row, gint64 code, guint32 count,
                            ClewKind kind);

/* Adds to the integers of rows `from` to `to - 1`, in a column that packs. */
void clew_column_shift(ClewColumn *column, guint32 from, guint32 to, gint64 amount);

/* The codes of rows `from` to `from + count - 1`. */
void clew_column_read(const ClewColumn *column, guint32 from, guint32 count, gint64 *codes);

/* The codes of any rows, among which may be CLEW_NONE. */
void clew_column_gather(const ClewColumn *column, const guint32 *rows, guint32 count,
                        gint64 *codes);

/* Makes row i hold what row `sources[i]` held. Each row below `n_rows` is a source once. */
void clew_column_reorder(ClewColumn *column, const guint32 *sources, guint32 n_rows);

gint64 clew_column_unpack(const ClewColumn *column, guint32 row) G_GNUC_PURE;
gint64 clew_column_translate(const ClewColumn *column, guint32 row) G_GNUC_PURE;

/* The stored integer or quark, or CLEW_NIL_CODE. The narrowest value of each width means nil. */
static inline gint64 clew_column_code(const ClewColumn *column, guint32 row) {
    if (row >= column->length)
        return CLEW_NIL_CODE;
    gint64 code;
    switch (column->width) {
    case 0:
        return column->constant;
    case 1:
        code = (gint64)((const gint8 *)column->codes)[row];
        return code == G_MININT8 ? CLEW_NIL_CODE : code;
    case 2:
        code = ((const gint16 *)column->codes)[row];
        return code == G_MININT16 ? CLEW_NIL_CODE : code;
    case 4:
        code = ((const gint32 *)column->codes)[row];
        return code == G_MININT32 ? CLEW_NIL_CODE : code;
    case 8:
        return ((const gint64 *)column->codes)[row];
    case CLEW_WIDTH_PACKED:
        return clew_column_unpack(column, row);
    default:
        return clew_column_translate(column, row);
    }
}

static inline void clew_column_prefetch(const ClewColumn *column, guint32 row) {
    if (row < column->length && column->width > 0)
        __builtin_prefetch((const char *)column->codes +
                           (gsize)row * (column->width % CLEW_WIDTH_TRANSLATED));
}

static inline ClewValue clew_column_get(const ClewColumn *column, guint32 row) {
    gint64 code = clew_column_code(column, row);
    if (code == CLEW_NIL_CODE)
        return clew_nil();
    switch (column->kinds ? column->kinds[row] : column->kind) {
    case CLEW_INT:
        return column->divisor != 0 ? clew_real((double)code / column->divisor) : clew_int(code);
    case CLEW_REAL:
        return (ClewValue){.kind = CLEW_REAL, .integer = code};
    case CLEW_STRING:
        return clew_string((ClewQuark)code);
    default:
        return g_array_index(column->boxed, ClewValue, code);
    }
}

/* Returns FALSE if the column would have to grow or widen. */
G_ALWAYS_INLINE static inline gboolean clew_column_try_store(ClewColumn *column, guint32 row,
                                                             gint64 code) {
    if (column->width == 0 || row >= column->capacity)
        return column->width == 0 && code == column->constant;
    if (column->width == 1 && code > G_MININT8 && code <= G_MAXINT8)
        ((gint8 *)column->codes)[row] = (gint8)code;
    else if (column->width == 2 && code > G_MININT16 && code <= G_MAXINT16)
        ((gint16 *)column->codes)[row] = (gint16)code;
    else if (column->width == 4 && code > G_MININT32 && code <= G_MAXINT32)
        ((gint32 *)column->codes)[row] = (gint32)code;
    else if (column->width == 8 && code != CLEW_NIL_CODE)
        ((gint64 *)column->codes)[row] = code;
    else
        return FALSE;
    return TRUE;
}

/* Nearly every call adds the next row, with a value like those before it. */
G_ALWAYS_INLINE static inline void clew_column_set(ClewColumn *column, guint32 row,
                                                   ClewValue value) {
    gint64 code = value.kind == CLEW_STRING ? value.string : value.integer;
    if (value.kind == CLEW_NIL && row >= column->length)
        return;
    if (value.kind == CLEW_NIL || value.kind > CLEW_STRING || value.kind != column->kind ||
        column->kinds || row > column->length || !clew_column_try_store(column, row, code)) {
        clew_column_set_any(column, row, value);
        return;
    }
    column->length += row == column->length;
}
