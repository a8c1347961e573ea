#include "base/column.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

/* Marks rows whose code is an index into `boxed`, whatever the kind of the value there. */
enum { BOXED = CLEW_LIST };

void clew_column_clear(ClewColumn *column) {
    g_free(column->is_mapped ? NULL : column->codes);
    g_free(column->quarks);
    g_free(column->kinds);
    g_clear_pointer(&column->blocks, g_array_unref);
    g_clear_pointer(&column->boxed, g_array_unref);
    clew_arena_clear(&column->arena);
    *column = (ClewColumn){0};
}

gint64 clew_column_translate(const ClewColumn *column, guint32 row) {
    guint width = column->width - CLEW_WIDTH_TRANSLATED;
    gint32 code = width == 1   ? ((const gint8 *)column->codes)[row]
                  : width == 2 ? ((const gint16 *)column->codes)[row]
                               : ((const gint32 *)column->codes)[row];
    return code < 0 ? CLEW_NIL_CODE : column->quarks[code];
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

enum { PACKED = CLEW_ROWS_A_PACKED_BLOCK };

void clew_column_pack(ClewColumn *column) {
    column->width = CLEW_WIDTH_PACKED;
    column->kind = CLEW_INT;
    column->blocks = g_array_new(FALSE, TRUE, sizeof(ClewPackedBlock));
}

/* A block as a column of its own. */
static inline ClewColumn view_block(const ClewColumn *column, const ClewPackedBlock *block) {
    return (ClewColumn){.length = PACKED,
                        .capacity = PACKED,
                        .width = (guint8)block->width,
                        .codes = (char *)column->codes + (gsize)block->place * PACKED};
}

gint64 clew_column_unpack(const ClewColumn *column, guint32 row) {
    const ClewPackedBlock *block = &g_array_index(column->blocks, ClewPackedBlock, row / PACKED);
    const char *codes = (const char *)column->codes + (gsize)block->place * PACKED;
    row %= PACKED;
    gint64 code = block->width == 2   ? ((const gint16 *)codes)[row]
                  : block->width == 4 ? ((const gint32 *)codes)[row]
                  : block->width == 1 ? ((const gint8 *)codes)[row]
                                      : ((const gint64 *)codes)[row];
    return code == G_MININT64 >> (64 - 8 * block->width) ? CLEW_NIL_CODE : code + block->base;
}

static void reserve(ClewColumn *column, guint32 n_rows) {
    column->capacity = MAX(n_rows, (guint32)MIN((guint64)n_rows * 3 / 2 + 16, G_MAXUINT32));
    column->codes = clew_resize_large(column->codes, column->capacity, column->width);
    if (column->kinds)
        column->kinds = g_realloc(column->kinds, column->capacity);
}

#define READ_AS(Type, nil)                                                                         \
    _Pragma("omp simd") for (guint32 i = 0; i < n_stored; i++) {                                   \
        Type code = ((const Type *)column->codes + from)[i];                                       \
        codes[i] = code == (nil) ? CLEW_NIL_CODE : code;                                           \
    }

CLEW_VECTORISED void clew_column_read(const ClewColumn *column, guint32 from, guint32 count,
                                      gint64 *codes) {
    guint32 n_stored = MIN(count, column->length - MIN(from, column->length));
    if (column->width == 1) { /* NOLINT(bugprone-branch-clone): it cannot see into simd loops */
        READ_AS(gint8, G_MININT8)
    } else if (column->width == 2) {
        READ_AS(gint16, G_MININT16)
    } else if (column->width == 4) {
        READ_AS(gint32, G_MININT32)
    } else if (column->width == 8) {
        READ_AS(gint64, G_MININT64)
    } else if (column->width == CLEW_WIDTH_PACKED) {
        for (guint32 done = 0, n; done < n_stored; done += n) {
            guint32 row = from + done;
            const ClewPackedBlock *block =
                &g_array_index(column->blocks, ClewPackedBlock, row / PACKED);
            ClewColumn view = view_block(column, block);
            n = MIN(n_stored - done, PACKED - row % PACKED);
            clew_column_read(&view, row % PACKED, n, codes + done);
#pragma omp simd
            for (guint32 i = done; i < done + n; i++)
                codes[i] += codes[i] == CLEW_NIL_CODE ? 0 : block->base;
        }
    } else {
        for (guint32 i = 0; i < n_stored; i++)
            codes[i] = clew_column_code(column, from + i);
    }
    for (guint32 i = n_stored; i < count; i++)
        codes[i] = CLEW_NIL_CODE;
}

#define STORE_AS(Type, nil)                                                                        \
    _Pragma("omp simd") for (guint32 i = 0; i < count; i++)((Type *)stored + row)[i] =             \
        (Type)(codes[i] == CLEW_NIL_CODE ? (nil) : codes[i]);

CLEW_VECTORISED static void store_all(gpointer stored, guint8 width, guint32 row,
                                      const gint64 *codes, guint32 count) {
    if (width == 1) { /* NOLINT(bugprone-branch-clone): as above */
        STORE_AS(gint8, G_MININT8)
    } else if (width == 2) {
        STORE_AS(gint16, G_MININT16)
    } else if (width == 4) {
        STORE_AS(gint32, G_MININT32)
    } else {
        memcpy((gint64 *)stored + row, codes, count * sizeof *codes);
    }
}

/* A block that has to widen moves to the end, and leaves its room unused. */
CLEW_VECTORISED static void pack_block(ClewColumn *column, guint32 index, gint64 *codes) {
    gint64 low = G_MAXINT64;
    gint64 high = CLEW_NIL_CODE;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (guint32 i = 0; i < PACKED; i++) {
        low = MIN(low, codes[i] == CLEW_NIL_CODE ? G_MAXINT64 : codes[i]);
        high = MAX(high, codes[i]);
    }
    gint64 base = high < low ? 0 : low / 2 + high / 2;
    guint8 width = high < low ? 1 : MAX(width_for(low - base), width_for(high - base));
    g_array_set_size(column->blocks, MAX(column->blocks->len, index + 1));
    ClewPackedBlock *block = &g_array_index(column->blocks, ClewPackedBlock, index);
    if (width > block->width) {
        *block = (ClewPackedBlock){.place = column->n_units, .width = width};
        column->n_units += width;
    }
    if (column->n_units > column->capacity) {
        column->capacity = column->n_units * 3 / 2;
        column->codes = clew_resize_large(column->codes, column->capacity, PACKED);
    }
    block->base = base;
#pragma omp simd
    for (guint32 i = 0; i < PACKED; i++)
        codes[i] -= codes[i] == CLEW_NIL_CODE ? 0 : base;
    store_all(view_block(column, block).codes, (guint8)block->width, 0, codes, PACKED);
}

static void set_packed(ClewColumn *column, guint32 row, const gint64 *codes, guint32 count) {
    for (guint32 at = MIN(row, column->length) / PACKED * PACKED; at < row + count; at += PACKED) {
        gint64 block[PACKED] = {0};
        guint32 from = MAX(at, row);
        guint32 to = MIN(at + PACKED, row + count);
        if (from > at || to < at + PACKED)
            clew_column_read(column, at, PACKED, block);
        if (from < to)
            memcpy(block + (from - at), codes + (from - row), (to - from) * sizeof *codes);
        pack_block(column, at / PACKED, block);
    }
    column->length = MAX(column->length, row + count);
}

static gboolean try_store_packed(const ClewColumn *column, guint32 row, gint64 code) {
    if (row >= column->length || code == CLEW_NIL_CODE)
        return FALSE;
    const ClewPackedBlock *block = &g_array_index(column->blocks, ClewPackedBlock, row / PACKED);
    ClewColumn view = view_block(column, block);
    return !__builtin_sub_overflow(code, block->base, &code) &&
           clew_column_try_store(&view, row % PACKED, code);
}

static void widen(ClewColumn *column, guint8 width) {
    enum { BLOCK = 1024 };
    gint64 block[BLOCK];
    if (column->width == 0 && column->length > 0)
        width = MAX(width, width_for(column->constant));
    if (column->width == 0) /* else it keeps the capacity that `kinds` has */
        column->capacity = column->length + 1;
    gpointer codes = clew_resize_large(NULL, column->capacity, width);
    for (guint32 row = 0; row < column->length; row += BLOCK) {
        guint32 count = MIN(BLOCK, column->length - row);
        clew_column_read(column, row, count, block);
        store_all(codes, width, row, block, count);
    }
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

/* The rows before `row` that were never set become nil. */
static void make_room(ClewColumn *column, guint32 row, guint32 count, guint8 width) {
    if (width > column->width)
        widen(column, width);
    if (row + count > column->capacity)
        reserve(column, row + count);
    for (; column->length < row; column->length++)
        store(column->codes, column->width, column->length, CLEW_NIL_CODE);
    column->length = MAX(column->length, row + count);
}

void clew_column_set_any(ClewColumn *column, guint32 row, ClewValue value) {
    if (value.kind == CLEW_NIL && row >= column->length)
        return;
    guint8 kind;
    gint64 code = encode(column, value, &kind);
    if (column->blocks && !try_store_packed(column, row, code))
        set_packed(column, row, &code, 1);
    if (column->blocks || stays_constant(column, row, code, kind))
        return;
    make_room(column, row, 1, width_for(code));
    store(column->codes, column->width, row, code);
    store_kind(column, row, kind);
}

typedef struct {
    guint8 width;
    guint8 kind; /* CLEW_NIL if all are nil, or BOXED if they are mixed */
    gboolean is_constant;
} Survey;

/* Nil leaves only the top bit. */
CLEW_VECTORISED static Survey survey_codes(const gint64 *codes, guint32 count, guint8 kind) {
    guint64 magnitudes = 0;
    guint64 changes = 0;
#pragma omp simd reduction(| : magnitudes, changes)
    for (guint32 i = 0; i < count; i++) {
        guint64 code = (guint64)codes[i];
        magnitudes |= codes[i] < 0 ? -code : code;
        changes |= code ^ (guint64)codes[0];
    }
    gboolean is_nil = count == 0 || (changes == 0 && codes[0] == CLEW_NIL_CODE);
    return (Survey){width_for((gint64)(magnitudes & G_MAXINT64)), is_nil ? CLEW_NIL : kind,
                    changes == 0};
}

/* Nil goes round to the highest kind. */
CLEW_VECTORISED static guint8 common_kind(ClewCodes values) {
    guint8 highest = CLEW_NIL;
    guint8 below_lowest = G_MAXUINT8;
#pragma omp simd reduction(max : highest) reduction(min : below_lowest)
    for (guint32 i = 0; i < values.count; i++) {
        highest = MAX(highest, values.kinds[i]);
        below_lowest = MIN(below_lowest, (guint8)(values.kinds[i] - 1));
    }
    return (guint8)(below_lowest + 1) == highest ? highest : BOXED;
}

/* Without `kinds`, all values have the one kind. */
static void append(ClewColumn *column, guint32 row, ClewCodes values, guint8 kind) {
    if (column->blocks) {
        if (values.count > 0)
            set_packed(column, row, values.codes, values.count);
        return;
    }
    Survey found = survey_codes(values.codes, values.count, kind);
    if (found.kind == CLEW_NIL)
        return;
    if (found.is_constant && found.kind != BOXED &&
        stays_constant(column, row, values.codes[0], found.kind)) {
        column->length = row + values.count;
        return;
    }
    make_room(column, row, values.count, found.width);
    store_all(column->codes, column->width, row, values.codes, values.count);
    if (!column->kinds && found.kind != BOXED &&
        (column->kind == found.kind || column->kind == CLEW_NIL))
        column->kind = found.kind;
    else
        for (guint32 i = 0; i < values.count; i++)
            store_kind(column, row + i, values.kinds ? values.kinds[i] : kind);
}

void clew_column_append(ClewColumn *column, guint32 row, ClewCodes values) {
    append(column, row, values, common_kind(values));
}

void clew_column_append_codes(ClewColumn *column, guint32 row, const gint64 *codes, guint32 count,
                              ClewKind kind) {
    append(column, row, (ClewCodes){codes, NULL, count}, kind);
}

CLEW_VECTORISED void clew_column_shift(ClewColumn *column, guint32 from, guint32 to,
                                       gint64 amount) {
    if (column->width < sizeof(gint64) && column->length > 0)
        widen(column, sizeof(gint64));
    gint64 *codes = column->codes;
    guint32 end = MIN(to, column->length);
#pragma omp simd
    for (guint32 row = from; row < end; row++)
        codes[row] += codes[row] == CLEW_NIL_CODE ? 0 : amount;
}

typedef struct {
    const ClewColumn *from;
    const guint32 *sources;
    gpointer codes;
    guint8 *kinds;
} Reordering;

static void gather_rows(gpointer data, guint32 from, guint32 to) {
    const Reordering *job = data;
    for (guint32 row = from; row < to; row++) {
        guint32 source = job->sources[row];
        store(job->codes, job->from->width, row, clew_column_code(job->from, source));
        if (job->kinds)
            job->kinds[row] = source < job->from->length ? job->from->kinds[source] : CLEW_NIL;
    }
}

void clew_column_reorder(ClewColumn *column, const guint32 *sources, guint32 n_rows) {
    if (column->length == 0 || (column->width == 0 && column->length == n_rows))
        return;
    if (column->width == 0)
        widen(column, 1);
    Reordering job = {column, sources, clew_resize_large(NULL, n_rows, column->width),
                      column->kinds ? g_malloc(n_rows) : NULL};
    clew_for_ranges(n_rows, gather_rows, &job);
    g_free(column->codes);
    g_free(column->kinds);
    column->codes = job.codes;
    column->kinds = job.kinds;
    column->length = column->capacity = n_rows;
}
