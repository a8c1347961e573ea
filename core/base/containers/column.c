#include "base/containers/column.h"

#include "base/containers/ids.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>
#include <xxhash.h>

/* Marks rows whose code is an index into `boxed`, whatever the kind of the value there. */
enum { BOXED = CLEW_LIST };

void clew_column_clear(ClewColumn *column) {
    g_free(column->is_mapped ? NULL : column->codes);
    g_free(column->quarks);
    g_free(column->kinds);
    g_free(column->is_mapped ? NULL : column->blocks);
    g_free(column->recent_blocks);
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

enum { PACKED = CLEW_ROWS_A_PACKED_BLOCK, N_RECENT_BLOCKS = 4096, FEW_BLOCKS = 16 };

static inline char *codes_of(const ClewColumn *column, const ClewPackedBlock *block) {
    return (char *)column->codes + (gsize)block->place * PACKED;
}

#define LOAD_AS(Type, nil)                                                                         \
    (((const Type *)codes)[row] == (nil) ? CLEW_NIL_CODE : ((const Type *)codes)[row] + base)

static inline gint64 load(gconstpointer codes, guint width, gsize row, gint64 base) {
    return width == 1   ? LOAD_AS(gint8, G_MININT8)
           : width == 2 ? LOAD_AS(gint16, G_MININT16)
           : width == 4 ? LOAD_AS(gint32, G_MININT32)
                        : LOAD_AS(gint64, G_MININT64);
}

static inline gint64 unpack(const ClewColumn *column, guint32 row) {
    const ClewPackedBlock *block = &column->blocks[row / PACKED];
    return load(codes_of(column, block), block->width, row % PACKED, block->base);
}

gint64 clew_column_unpack(const ClewColumn *column, guint32 row) {
    return unpack(column, row);
}

gint64 clew_column_translate(const ClewColumn *column, guint32 row) {
    gint64 code = column->blocks
                      ? unpack(column, row)
                      : load(column->codes, column->width - CLEW_WIDTH_TRANSLATED, row, 0);
    return code < 0 ? CLEW_NIL_CODE : column->quarks[code];
}

static void reserve(ClewColumn *column, guint32 n_rows) {
    column->capacity = MAX(n_rows, (guint32)MIN((guint64)n_rows * 3 / 2 + 16, G_MAXUINT32));
    column->codes = clew_resize_large(column->codes, column->capacity, column->width);
    if (column->kinds)
        column->kinds = g_realloc(column->kinds, column->capacity);
}

#define READ_AS(Type, nil)                                                                         \
    _Pragma("omp simd") for (gsize i = 0; i < count; i++) {                                        \
        gint64 code = (gint64)((const Type *)stored + row)[i];                                     \
        codes[i] = code == (nil) ? CLEW_NIL_CODE : code + base;                                    \
    }

CLEW_VECTORISED static void load_all(gconstpointer stored, guint width, guint32 row, gint64 base,
                                     gint64 *codes, gsize count) {
    if (width == 1) { /* NOLINT(bugprone-branch-clone): it cannot see into simd loops */
        READ_AS(gint8, G_MININT8)
    } else if (width == 2) {
        READ_AS(gint16, G_MININT16)
    } else if (width == 4) {
        READ_AS(gint32, G_MININT32)
    } else {
        READ_AS(gint64, G_MININT64)
    }
}

CLEW_VECTORISED static void repeat(gint64 code, gint64 *codes, gsize count) {
#pragma omp simd
    for (gsize i = 0; i < count; i++)
        codes[i] = code;
}

void clew_column_read(const ClewColumn *column, guint32 from, guint32 count, gint64 *codes) {
    guint32 n_stored = MIN(count, column->length - MIN(from, column->length));
    if (column->width == 0) {
        repeat(column->constant, codes, n_stored);
    } else if (column->width <= sizeof(gint64)) {
        load_all(column->codes, column->width, from, 0, codes, n_stored);
    } else if (column->width == CLEW_WIDTH_PACKED) {
        for (guint32 done = 0, n; done < n_stored; done += n) {
            guint32 row = from + done;
            const ClewPackedBlock *block = &column->blocks[row / PACKED];
            n = MIN(n_stored - done, PACKED - row % PACKED);
            load_all(codes_of(column, block), block->width, row % PACKED, block->base, codes + done,
                     n);
        }
    } else {
        for (guint32 i = 0; i < n_stored; i++)
            codes[i] = clew_column_translate(column, from + i);
    }
    if (n_stored < count)
        repeat(CLEW_NIL_CODE, codes + n_stored, count - n_stored);
}

/* Rows that lie close together are quicker to read along with those between them. One more than
 * CLEW_NONE is 0. */
CLEW_VECTORISED static gboolean gather_near(const ClewColumn *column, const guint32 *rows,
                                            gsize count, gint64 *restrict codes) {
    enum { MOST = 2048 };
    guint32 low = CLEW_NONE;
    guint32 end = 0;
#pragma omp simd reduction(min : low) reduction(max : end)
    for (gsize i = 0; i < count; i++) {
        low = MIN(low, rows[i]);
        end = MAX(end, rows[i] + 1);
    }
    guint32 span = end - MIN(low, end);
    if (span > MIN(MOST, 4 * count))
        return FALSE;
    gint64 near[MOST + 1];
    clew_column_read(column, MIN(low, end), span, near);
    near[span] = CLEW_NIL_CODE;
#pragma GCC unroll 4
    for (gsize i = 0; i < count; i++)
        codes[i] = near[MIN(rows[i] - MIN(low, end), span)];
    return TRUE;
}

void clew_column_gather(const ClewColumn *column, const guint32 *rows, guint32 count,
                        gint64 *restrict codes) {
    if (gather_near(column, rows, count, codes))
        return;
    if (column->width == CLEW_WIDTH_PACKED)
        for (guint32 i = 0; i < count; i++)
            codes[i] = rows[i] < column->length ? unpack(column, rows[i]) : CLEW_NIL_CODE;
    else
        for (guint32 i = 0; i < count; i++)
            codes[i] = clew_column_code(column, rows[i]);
}

#define STORE_AS(Type, nil)                                                                        \
    _Pragma("omp simd") for (gsize i = 0; i < count; i++)((Type *)stored + row)[i] =               \
        (Type)(codes[i] == CLEW_NIL_CODE ? (nil) : codes[i] - base);

CLEW_VECTORISED static void store_all(gpointer stored, guint width, guint32 row, gint64 base,
                                      const gint64 *codes, gsize count) {
    if (width == 1) { /* NOLINT(bugprone-branch-clone): as above */
        STORE_AS(gint8, G_MININT8)
    } else if (width == 2) {
        STORE_AS(gint16, G_MININT16)
    } else if (width == 4) {
        STORE_AS(gint32, G_MININT32)
    } else {
        STORE_AS(gint64, G_MININT64)
    }
}

/* Its base and width. One less than nil is the highest code. */
CLEW_VECTORISED static ClewPackedBlock fit_block(const gint64 *codes) {
    gint64 below_low = G_MAXINT64;
    gint64 high = CLEW_NIL_CODE;
#pragma omp simd reduction(min : below_low) reduction(max : high)
    for (guint32 i = 0; i < PACKED; i++) {
        below_low = MIN(below_low, (gint64)((guint64)codes[i] - 1));
        high = MAX(high, codes[i]);
    }
    if (high == CLEW_NIL_CODE)
        return (ClewPackedBlock){.width = 1};
    gint64 low = below_low + 1;
    gint64 base = low + (gint64)(((guint64)high - (guint64)low) / 2);
    return (ClewPackedBlock){base, .width = MAX(width_for(low - base), width_for(high - base))};
}

static inline gboolean ends_codes(const ClewColumn *column, const ClewPackedBlock *block) {
    return !block->is_shared && block->place + block->width == column->n_units;
}

/* A block that has to widen or to be alone moves to the end, and leaves its room unused. */
static void pack_block(ClewColumn *column, ClewPackedBlock *block, const gint64 *codes) {
    ClewPackedBlock fitted = fit_block(codes);
    if (block->is_shared || fitted.width > block->width) {
        fitted.place = ends_codes(column, block) ? block->place : column->n_units;
        column->n_units = fitted.place + fitted.width;
        *block = fitted;
    }
    if (column->n_units > column->capacity) {
        column->capacity = column->n_units * 3 / 2;
        column->codes = clew_resize_large(column->codes, column->capacity, PACKED);
    }
    block->base = fitted.base;
    store_all(codes_of(column, block), block->width, 0, block->base, codes, PACKED);
}

/* A loop makes the same differences again and again. Each recent block has its hash beside it,
 * which spares a look at distant memory for those that never repeat. */
static void share_block(ClewColumn *column, guint32 index) {
    ClewPackedBlock *block = &column->blocks[index];
    if (index < FEW_BLOCKS || !ends_codes(column, block))
        return;
    if (!column->recent_blocks)
        column->recent_blocks = g_new0(guint32, 2 * (gsize)N_RECENT_BLOCKS);
    gsize size = (gsize)block->width * PACKED;
    guint64 hash = XXH3_64bits(codes_of(column, block), size);
    guint32 *recent = &column->recent_blocks[hash % N_RECENT_BLOCKS * 2];
    ClewPackedBlock *other = &column->blocks[recent[0]];
    if (recent[1] != hash >> 32 || other == block || other->width != block->width ||
        memcmp(codes_of(column, other), codes_of(column, block), size) != 0) {
        recent[0] = index;
        recent[1] = (guint32)(hash >> 32);
        return;
    }
    column->n_units = block->place;
    block->place = other->place;
    block->is_shared = other->is_shared = TRUE;
}

static void set_packed(ClewColumn *column, guint32 row, const gint64 *codes, guint32 count) {
    guint32 end = row + count;
    if (end / PACKED >= column->block_capacity) {
        column->block_capacity = end / PACKED * 3 / 2 + 4;
        column->blocks = clew_renew_large(ClewPackedBlock, column->blocks, column->block_capacity);
    }
    for (guint32 at = MIN(row, column->length) / PACKED * PACKED; at < end; at += PACKED) {
        gint64 merged[PACKED];
        guint32 from = MAX(at, row);
        guint32 to = MIN(at + PACKED, end);
        gboolean is_whole = from == at && to == at + PACKED;
        if (!is_whole)
            clew_column_read(column, at, PACKED, merged);
        if (!is_whole && from < to)
            memcpy(merged + (from - at), codes + (from - row), (to - from) * sizeof *codes);
        if (at >= column->length)
            column->blocks[at / PACKED] = (ClewPackedBlock){.place = column->n_units};
        pack_block(column, &column->blocks[at / PACKED], is_whole ? codes + (at - row) : merged);
        if (to == at + PACKED && to > column->length)
            share_block(column, at / PACKED);
    }
    column->length = MAX(column->length, end);
}

static void start_packing(ClewColumn *column, guint8 kind) {
    column->kind = column->kind == CLEW_NIL ? kind : column->kind;
    if (column->width == CLEW_WIDTH_PACKED)
        return;
    gint64 codes[PACKED];
    guint32 length = column->length;
    repeat(column->constant, codes, PACKED);
    column->width = CLEW_WIDTH_PACKED;
    for (column->length = 0; column->length < length;)
        set_packed(column, column->length, codes, MIN(PACKED, length - column->length));
}

static gboolean try_store_packed(const ClewColumn *column, guint32 row, gint64 code) {
    if (row >= column->length || code == CLEW_NIL_CODE)
        return FALSE;
    const ClewPackedBlock *block = &column->blocks[row / PACKED];
    if (block->is_shared || __builtin_sub_overflow(code, block->base, &code) ||
        code == CLEW_NIL_CODE || width_for(code) > block->width)
        return FALSE;
    store(codes_of(column, block), (guint8)block->width, row % PACKED, code);
    return TRUE;
}

static void widen(ClewColumn *column, guint8 width) {
    enum { BLOCK = 1024 };
    gint64 block[BLOCK];
    if (column->width == 0 && column->length > 0)
        width = MAX(width, width_for(column->constant));
    if (column->width == 0 || column->packs) /* else it keeps the capacity that `kinds` has */
        column->capacity = column->length + 1;
    gpointer codes = clew_resize_large(NULL, column->capacity, width);
    for (guint32 row = 0; row < column->length; row += BLOCK) {
        guint32 count = MIN(BLOCK, column->length - row);
        clew_column_read(column, row, count, block);
        store_all(codes, width, row, 0, block, count);
    }
    g_free(column->codes);
    g_clear_pointer(&column->blocks, g_free);
    column->codes = codes;
    column->width = width;
    column->packs = FALSE;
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
    if (stays_constant(column, row, code, kind))
        return;
    if (column->packs) {
        start_packing(column, kind);
        if (!try_store_packed(column, row, code))
            set_packed(column, row, &code, 1);
        return;
    }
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
    if (column->width == CLEW_WIDTH_PACKED && column->kind != CLEW_NIL && values.count > 0) {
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
    if (column->packs) {
        start_packing(column, found.kind);
        set_packed(column, row, values.codes, values.count);
        return;
    }
    make_room(column, row, values.count, found.width);
    store_all(column->codes, column->width, row, 0, values.codes, values.count);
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

void clew_column_append_run(ClewColumn *column, guint32 row, gint64 code, guint32 count,
                            ClewKind kind) {
    enum { BLOCK = 4 * PACKED };
    if (code == CLEW_NIL_CODE || count == 0)
        return;
    if (stays_constant(column, row, code, kind)) {
        column->length = row + count;
        return;
    }
    gint64 codes[BLOCK];
    repeat(code, codes, MIN(count, BLOCK));
    for (guint32 done = 0; done < count; done += BLOCK)
        clew_column_append_codes(column, row + done, codes, MIN(count - done, BLOCK), kind);
}

void clew_column_shift(ClewColumn *column, guint32 from, guint32 to, gint64 amount) {
    to = MIN(to, column->length);
    if (from < to)
        start_packing(column, CLEW_INT);
    for (guint32 n; from < to; from += n) {
        gint64 codes[PACKED];
        n = MIN(to - from, PACKED - from % PACKED);
        if (n == PACKED) {
            column->blocks[from / PACKED].base += amount;
            continue;
        }
        clew_column_read(column, from, n, codes);
        for (guint32 i = 0; i < n; i++)
            codes[i] += codes[i] == CLEW_NIL_CODE ? 0 : amount;
        set_packed(column, from, codes, n);
    }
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
    if (column->width == 0 || column->packs)
        widen(column, column->packs ? sizeof(gint64) : 1);
    Reordering job = {column, sources, clew_resize_large(NULL, n_rows, column->width),
                      column->kinds ? g_malloc(n_rows) : NULL};
    clew_for_ranges(n_rows, gather_rows, &job);
    g_free(column->codes);
    g_free(column->kinds);
    column->codes = job.codes;
    column->kinds = job.kinds;
    column->length = column->capacity = n_rows;
}
