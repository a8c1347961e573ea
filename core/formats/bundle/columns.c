#include "formats/bundle/columns.h"

#include <string.h>

enum { N_RECENT = 64 };

G_STATIC_ASSERT(CLEW_N_ROW_COLUMNS <= 32);

struct ClewAttributeIndex {
    GArray *sets;
    GHashTable *numbers;      /* from 1 */
    guint32 recent[N_RECENT]; /* the same by hash, which spares nearly every look into the table */
};

static inline guint hash_attributes(gconstpointer key) {
    const ClewAttributes *set = key;
    return (guint)set->received_bytes * 8191 + set->signature * 1021 + set->traits * 5 +
           set->reduction * 65521;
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
    if (G_LIKELY(known && known->traits == set.traits && known->signature == set.signature &&
                 known->received_bytes == set.received_bytes && known->reduction == set.reduction &&
                 known->received_signature == set.received_signature))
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

static inline gint64 offset(ClewCall call, ClewCall start) {
    return call == CLEW_NONE ? CLEW_NIL_CODE : (gint64)call - start;
}

static inline guint32 signature_of(const ClewRankReader *reader, guint32 datatype) {
    return datatype == CLEW_NONE ? CLEW_ANY_SIGNATURE : clew_ids_get(reader->signatures, datatype);
}

#define FIELD(name) block->codes[CLEW_FIELD_##name][i]
#define DETAIL(name) block->codes[CLEW_N_FIELDS + CLEW_DETAIL_##name][i]

/* A row has the times of the call that started it, unless it is an event or pending where it ends.
 */
static inline void describe_call(const ClewRankRows *rank, const ClewOperation *operation,
                                 ClewRowBlock *block, guint32 i) {
    const ClewStream *stream = rank->reader->stream;
    gboolean is_pending = (operation->flags & CLEW_FLAG_PENDING) != 0;
    gboolean is_event = operation->position != CLEW_NONE;
    gboolean is_at_end = is_event ? !clew_operation_sends(operation) : is_pending;
    ClewCall call = is_at_end ? operation->end : operation->start;
    const ClewCallSite *stack = clew_rank_call_site(rank->reader, call);
    gboolean is_shown = is_event || is_pending;
    FIELD(TIME) = is_shown ? stream->calls.at[call].entry : CLEW_NIL_CODE;
    FIELD(DURATION) = is_event ? stream->calls.at[call].duration : CLEW_NIL_CODE;
    FIELD(THREAD) = MAX(clew_column_code(&stream->threads, call), 0);
    FIELD(CALL) = text(stack->call);
    FIELD(SITE) = text(stack->site);
    FIELD(ROUTINE) = text(stack->routine);
    FIELD(CALLPATH) = text(stack->callpath);
    FIELD(POSTED) = is_shown && operation->posted != operation->position ? (gint64)operation->posted
                                                                         : CLEW_NIL_CODE;
    DETAIL(START_CALL) = (gint64)rank->first_call + operation->start;
    DETAIL(END_CALL) = offset(operation->end, operation->start);
}

static inline void describe_data(const ClewRankRows *rank, const ClewOperation *operation,
                                 ClewRowBlock *block, guint32 i) {
    const ClewRankReader *reader = rank->reader;
    const ClewExtra *extra = clew_stream_extra(reader->stream, operation);
    const ClewSharedObject *object = clew_rank_object(reader, operation->object);
    guint8 flags = operation->is_idle ? (operation->flags & CLEW_FLAG_OPEN) | CLEW_COLLECTIVE
                                      : operation->flags & (guint8)~CLEW_FLAG_IN_INSTANCE;
    gboolean is_read = (flags & CLEW_FLAG_TYPE) == CLEW_READ;
    block->flags[i] = flags;
    FIELD(PID) = reader->rank;
    FIELD(OP) = text(!is_read && operation->traits & CLEW_TRAIT_STAND_IN
                         ? clew_stream_site(reader->stream, operation->start)->op
                         : extra->name);
    FIELD(PEER) = known(operation->peer);
    FIELD(TAG) = known(operation->tag);
    FIELD(BYTES) = known(is_read && flags & CLEW_FLAG_PENDING ? -1 : operation->bytes);
    FIELD(COMM) = text(object ? object->name : 0);
    FIELD(DATATYPE) = text(
        operation->datatype == CLEW_NONE
            ? 0
            : g_array_index(reader->stream->datatypes, ClewDatatype, operation->datatype).name);
    FIELD(WILDCARD) = is_read ? operation->is_wildcard : CLEW_NIL_CODE;
    FIELD(CAPACITY) = known(operation->capacity);
    DETAIL(PROBE) = offset(extra->probe, operation->start);
    DETAIL(ATTRIBUTES) = number_attributes(
        rank->attributes,
        (ClewAttributes){extra->received_bytes, signature_of(reader, extra->received_datatype),
                         signature_of(reader, operation->datatype), extra->reduction,
                         operation->traits});
}

void clew_describe_rows(const ClewRankRows *rank, const guint32 *operations, guint32 count,
                        ClewRowBlock *block) {
    block->count = MIN(count, CLEW_ROWS_A_BLOCK);
    block->filled = ~(1U << CLEW_FIELD_WAIT | 1U << (CLEW_N_FIELDS + CLEW_DETAIL_INSTANCE));
    for (guint32 i = 0; i < block->count; i++) {
        const ClewOperation *operation = &rank->reader->stream->operations.at[operations[i]];
        describe_call(rank, operation, block, i);
        describe_data(rank, operation, block, i);
    }
}

void clew_block_append(const ClewRowBlock *block, guint index, ClewColumn *column, guint32 first) {
    enum {
        TEXTS = 1 << CLEW_FIELD_OP | 1 << CLEW_FIELD_COMM | 1 << CLEW_FIELD_DATATYPE |
                1 << CLEW_FIELD_CALL | 1 << CLEW_FIELD_SITE | 1 << CLEW_FIELD_ROUTINE |
                1 << CLEW_FIELD_CALLPATH
    };
    if (block->filled >> index & 1)
        clew_column_append_codes(column, first, block->codes[index], block->count,
                                 TEXTS >> index & 1 ? CLEW_STRING : CLEW_INT);
}

void clew_add_call_columns(const ClewRankRows *rank) {
    const ClewStream *stream = rank->reader->stream;
    ClewColumn *columns = clew_builder_peek(rank->reader->bundle->builder)->calls.columns;
    const ClewColumn *rare[CLEW_N_CALL_COLUMNS] = {[CLEW_CALLS_THREAD] = &stream->threads,
                                                   [CLEW_CALLS_OUTCOME] = &stream->outcomes,
                                                   [CLEW_CALLS_MISSES] = &stream->misses};
    gint64 codes[CLEW_N_CALL_COLUMNS][CLEW_ROWS_A_BLOCK + 8];
    for (guint32 done = 0; done < stream->calls.count; done += CLEW_ROWS_A_BLOCK) {
        guint32 count = MIN(CLEW_ROWS_A_BLOCK, stream->calls.count - done);
        for (guint32 i = 0; i < count; i++) {
            const ClewStreamCall *call = &stream->calls.at[done + i];
            codes[CLEW_CALLS_SITE][i] = clew_ids_get(rank->reader->stacks, call->stack);
            codes[CLEW_CALLS_ENTRY][i] = call->entry;
            codes[CLEW_CALLS_DURATION][i] = call->duration;
        }
        for (ClewCallColumn column = 0; column < CLEW_N_CALL_COLUMNS; column++) {
            if (rare[column] && rare[column]->length <= done)
                continue;
            if (rare[column])
                clew_column_read(rare[column], done, count, codes[column]);
            clew_column_append_codes(&columns[column], rank->first_call + done, codes[column],
                                     count, CLEW_INT);
        }
    }
}
