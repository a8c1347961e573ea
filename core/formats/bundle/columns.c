#include "formats/bundle/columns.h"

#include "formats/bundle/contents.h"

#include <string.h>

enum { N_RECENT = 64, BLOCK = CLEW_ROWS_A_PACKED_BLOCK };

G_STATIC_ASSERT(CLEW_N_ROW_COLUMNS <= 64);

struct ClewAttributeIndex {
    GArray *sets;
    GHashTable *numbers;      /* from 1 */
    guint32 recent[N_RECENT]; /* the same by hash, which spares nearly every look into the table */
};

static inline guint hash_attributes(gconstpointer key) {
    const ClewAttributes *set = key;
    return (guint)set->received_bytes * 8191 + set->signature * 1021 + set->traits * 5 +
           set->reduction * 65521 + (guint)set->type_map * 131 + (guint)set->skipped;
}

static inline gboolean equal_attributes(gconstpointer a, gconstpointer b) {
    return memcmp(a, b, sizeof(ClewAttributes)) == 0;
}

ClewAttributeIndex *clew_attribute_index_new(GArray *sets) {
    ClewAttributeIndex *index = g_new(ClewAttributeIndex, 1);
    *index = (ClewAttributeIndex){
        sets, g_hash_table_new_full(hash_attributes, equal_attributes, g_free, NULL)};
    return index;
}

void clew_attribute_index_free(ClewAttributeIndex *index) {
    g_hash_table_unref(index->numbers);
    g_free(index);
}

static inline guint32 number_attributes(ClewAttributeIndex *index, ClewAttributes set) {
    guint32 *recent = &index->recent[hash_attributes(&set) % (N_RECENT - 3)];
    const ClewAttributes *known =
        *recent ? &g_array_index(index->sets, ClewAttributes, *recent - 1) : NULL;
    if (G_LIKELY(known && equal_attributes(known, &set)))
        return *recent - 1;
    ClewAttributes key = set;
    *recent = GPOINTER_TO_UINT(g_hash_table_lookup(index->numbers, &key));
    if (!*recent) {
        *recent = g_array_append_val(index->sets, key)->len;
        g_hash_table_insert(index->numbers, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(*recent));
    }
    return *recent - 1;
}

/* The stream's negative codes are no value. */
static inline gint64 known(gint64 value) {
    return value >= 0 ? value : CLEW_NIL_CODE;
}

static inline gint64 text(ClewQuark quark) {
    return quark ? (gint64)quark : CLEW_NIL_CODE;
}

static inline guint32 signature_of(const ClewRankReader *reader, guint32 datatype) {
    return datatype == CLEW_NONE ? CLEW_ANY_SIGNATURE : clew_ids_get(reader->signatures, datatype);
}

#define FIELD(name) CLEW_FIELD_##name
#define DETAIL(name) (CLEW_N_FIELDS + CLEW_DETAIL_##name)

ClewColumn *clew_row_column(ClewHistory *history, guint column) {
    return column < CLEW_N_FIELDS ? clew_history_edit_column(history, column)
                                  : &history->details[column - CLEW_N_FIELDS];
}

void clew_pack_row_columns(ClewHistory *history) {
    for (guint column = 0; column < CLEW_N_ROW_COLUMNS; column++)
        clew_column_pack(clew_row_column(history, column));
    for (ClewCallColumn column = 0; column < CLEW_N_CALL_COLUMNS; column++)
        clew_column_pack(&history->calls.columns[column]);
}

/* Each row has its own value in these. The others follow from its kind and its call's stack. */
enum { TIME, DURATION, THREAD, POSTED, START_CALL, END_CALL, N_OWN };

static const guint8 own_columns[N_OWN] = {FIELD(TIME),   FIELD(DURATION),    FIELD(THREAD),
                                          FIELD(POSTED), DETAIL(START_CALL), DETAIL(END_CALL)};

/* Rows are made a block at a time. What follows from a kind and a stack is worked out once, as a
 * description. The padding keeps the columns from sharing their sets of the processor's cache. */
typedef struct {
    const ClewRankRows *rank;
    guint32 n_descriptions;
    guint64 varying; /* a bit for each column in which the descriptions differ */
    guint64 keys[2 * BLOCK];
    guint16 recent[2 * BLOCK]; /* by a hash of the key */
    gint64 descriptions[CLEW_N_ROW_COLUMNS][2 * BLOCK + 8];
    guint16 description_of[BLOCK];
    ClewCall calls[BLOCK];
    gint64 own[N_OWN][BLOCK + 8];
} Block;

static guint32 number_attributes_of(const ClewRankRows *rank, const ClewOperationKind *kind) {
    const ClewRankReader *reader = rank->reader;
    const ClewExtra *extra = clew_stream_extra(reader->stream, kind);
    return number_attributes(
        rank->attributes,
        (ClewAttributes){extra->received_bytes, signature_of(reader, extra->received_datatype),
                         signature_of(reader, kind->datatype), extra->reduction, kind->traits,
                         clew_ids_get(reader->type_maps, (guint)extra->type_map), extra->skipped});
}

static guint16 add_description(Block *block, const ClewOperation *operation, ClewCall call) {
    const ClewRankReader *reader = block->rank->reader;
    const ClewStream *stream = reader->stream;
    const ClewOperationKind *kind = clew_stream_kind(stream, operation);
    const ClewExtra *extra = clew_stream_extra(stream, kind);
    const ClewCallSite *site = clew_rank_call_site(reader, call);
    const ClewSharedObject *object = clew_rank_object(reader, kind->object);
    gboolean is_read = (clew_row_flags(kind) & CLEW_FLAG_TYPE) == CLEW_READ;
    guint32 i = block->n_descriptions++;
#define SET(column, code)                                                                          \
    (block->descriptions[column][i] = (code),                                                      \
     block->varying |= (guint64)(block->descriptions[column][i] != block->descriptions[column][0]) \
                       << (column))
    SET(FIELD(PID), reader->rank);
    SET(FIELD(OP), text(!is_read && kind->traits & CLEW_TRAIT_STAND_IN
                            ? clew_stream_site(stream, operation->start)->op
                            : extra->name));
    SET(FIELD(PEER), known(kind->peer));
    SET(FIELD(TAG), known(kind->tag));
    SET(FIELD(BYTES), known(is_read && kind->flags & CLEW_FLAG_PENDING ? -1 : kind->bytes));
    SET(FIELD(COMM), text(object ? object->name : 0));
    SET(FIELD(DATATYPE),
        text(kind->datatype == CLEW_NONE
                 ? 0
                 : g_array_index(stream->datatypes, ClewDatatype, kind->datatype).name));
    SET(FIELD(CALL), text(site->call));
    SET(FIELD(SITE), text(site->site));
    SET(FIELD(WILDCARD), is_read ? kind->is_wildcard : CLEW_NIL_CODE);
    SET(FIELD(CAPACITY), known(kind->capacity));
    SET(FIELD(ROUTINE), text(site->routine));
    SET(FIELD(CALLPATH), text(site->callpath));
    SET(DETAIL(PROBE), extra->probe == CLEW_NONE ? CLEW_NIL_CODE : -(gint64)extra->probe);
    SET(DETAIL(ATTRIBUTES), number_attributes_of(block->rank, kind));
    return (guint16)i;
}

static inline guint16 describe(Block *block, const ClewStream *stream,
                               const ClewOperation *operation, ClewCall call) {
    guint32 stack = stream->calls.at[call].stack;
    guint64 key = (guint64)operation->kind << 32 | stack;
    guint16 *recent = &block->recent[(operation->kind + 37 * stack) % G_N_ELEMENTS(block->recent)];
    if (G_UNLIKELY(*recent >= block->n_descriptions || block->keys[*recent] != key)) {
        *recent = add_description(block, operation, call);
        block->keys[*recent] = key;
    }
    return *recent;
}

/* A row has the times of the call that started it, unless it is an event or pending where it ends.
 */
static void fill_block(Block *restrict block, const guint32 *operations, gsize count) {
    const ClewStream *stream = block->rank->reader->stream;
    gint64 first_call = block->rank->first_call;
    if (block->n_descriptions > BLOCK)
        block->varying = block->n_descriptions = 0;
    for (gsize i = 0; i < count; i++) {
        const ClewOperation *operation = &stream->operations.at[operations[i]];
        const ClewOperationKind *kind = clew_stream_kind(stream, operation);
        gboolean is_event = operation->position != CLEW_NONE;
        gboolean is_shown = is_event || kind->flags & CLEW_FLAG_PENDING;
        ClewCall call =
            is_shown && !(is_event && clew_kind_sends(kind)) ? operation->end : operation->start;
        block->calls[i] = call;
        block->description_of[i] = describe(block, stream, operation, call);
        block->own[TIME][i] = is_shown ? stream->calls.at[call].entry : CLEW_NIL_CODE;
        block->own[DURATION][i] = is_event ? clew_stream_duration(stream, call) : CLEW_NIL_CODE;
        block->own[POSTED][i] = is_shown && operation->posted != operation->position
                                    ? (gint64)operation->posted
                                    : CLEW_NIL_CODE;
        block->own[START_CALL][i] = first_call + operation->start;
        block->own[END_CALL][i] =
            operation->end == CLEW_NONE ? CLEW_NIL_CODE : (gint64)operation->end - operation->start;
    }
    for (gsize i = 0; stream->threads.length > 0 && i < count; i++)
        block->own[THREAD][i] = MAX(clew_column_code(&stream->threads, block->calls[i]), 0);
}

static void append_block(const Block *block, guint32 count, ClewColumn *const *columns,
                         guint32 first) {
    enum {
        TEXTS = 1 << FIELD(OP) | 1 << FIELD(COMM) | 1 << FIELD(DATATYPE) | 1 << FIELD(CALL) |
                1 << FIELD(SITE) | 1 << FIELD(ROUTINE) | 1 << FIELD(CALLPATH),
        DESCRIBED = TEXTS | 1 << FIELD(PID) | 1 << FIELD(PEER) | 1 << FIELD(TAG) |
                    1 << FIELD(BYTES) | 1 << FIELD(WILDCARD) | 1 << FIELD(CAPACITY)
    };
    const guint64 details = (guint64)1 << DETAIL(PROBE) | (guint64)1 << DETAIL(ATTRIBUTES);
    for (guint i = 0; i < N_OWN; i++)
        if (i == THREAD && block->rank->reader->stream->threads.length == 0)
            clew_column_append_run(columns[FIELD(THREAD)], first, 0, count, CLEW_INT);
        else
            clew_column_append_codes(columns[own_columns[i]], first, block->own[i], count,
                                     CLEW_INT);
    for (guint64 rest = DESCRIBED | details; rest; rest &= rest - 1) {
        int column = __builtin_ctzll(rest);
        const gint64 *described = block->descriptions[column];
        ClewKind kind = (guint64)TEXTS >> column & 1 ? CLEW_STRING : CLEW_INT;
        if (!(block->varying >> column & 1)) {
            clew_column_append_run(columns[column], first, described[0], count, kind);
            continue;
        }
        gint64 codes[BLOCK];
#pragma GCC unroll 8
        for (gsize i = 0; i < count; i++)
            codes[i] = described[block->description_of[i]];
        clew_column_append_codes(columns[column], first, codes, count, kind);
    }
}

static void add_offsets(const ClewStream *stream, const guint32 *operations, guint32 count,
                        ClewColumn *const *columns, guint32 first) {
    gint64 codes[BLOCK];
    if (stream->offsets.length == 0)
        return;
    clew_column_gather(&stream->offsets, operations, count, codes);
    clew_column_append_codes(columns[FIELD(OFFSET)], first, codes, count, CLEW_INT);
}

/* A piece ends where a packed block does, so that each is packed once. */
static inline guint32 measure_piece(guint32 first, guint32 n_left) {
    return MIN(BLOCK - first % BLOCK, n_left);
}

void clew_add_row_columns(const ClewRankRows *rank, const guint32 *operations, guint32 count,
                          ClewColumn *const *columns, guint32 first) {
    if (count == 0)
        return;
    g_autofree Block *block = memset(g_new(Block, 1), 0, offsetof(Block, descriptions));
    block->rank = rank;
    for (guint32 done = 0, n; done < count; done += n) {
        n = measure_piece(first + done, count - done);
        fill_block(block, operations + done, n);
        append_block(block, n, columns, first + done);
        add_offsets(rank->reader->stream, operations + done, n, columns, first + done);
        clew_add_contents_columns(rank->reader->stream, operations + done, n, columns,
                                  first + done);
    }
}

void clew_add_call_columns(const ClewRankRows *rank) {
    const ClewStream *stream = rank->reader->stream;
    const guint32 *stacks = (const guint32 *)rank->reader->stacks->data;
    ClewColumn *columns = clew_builder_peek(rank->reader->bundle->builder)->calls.columns;
    const ClewColumn *rare[CLEW_N_CALL_COLUMNS] = {[CLEW_CALLS_THREAD] = &stream->threads,
                                                   [CLEW_CALLS_OUTCOME] = &stream->outcomes,
                                                   [CLEW_CALLS_MISSES] = &stream->misses};
    gint64 codes[CLEW_N_CALL_COLUMNS][BLOCK + 8];
    for (guint32 done = 0, n; done < stream->calls.count; done += n) {
        n = measure_piece(rank->first_call + done, stream->calls.count - done);
        for (guint32 i = 0; i < n; i++) {
            const ClewStreamCall *call = &stream->calls.at[done + i];
            codes[CLEW_CALLS_SITE][i] = stacks[call->stack];
            codes[CLEW_CALLS_ENTRY][i] = call->entry;
            codes[CLEW_CALLS_DURATION][i] = clew_stream_duration(stream, done + i);
        }
        for (ClewCallColumn column = 0; column < CLEW_N_CALL_COLUMNS; column++) {
            if (rare[column] && rare[column]->length <= done)
                continue;
            if (rare[column])
                clew_column_read(rare[column], done, n, codes[column]);
            clew_column_append_codes(&columns[column], rank->first_call + done, codes[column], n,
                                     CLEW_INT);
        }
    }
}
