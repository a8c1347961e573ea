#include "formats/bundle/rows.h"

#include "formats/bundle/columns.h"
#include "formats/bundle/links.h"

/* Rows that are no events wait here until all events are in. */
typedef struct {
    ClewColumn columns[CLEW_N_ROW_COLUMNS];
    GByteArray *flags;
} Staging;

enum { PENDING, OTHERS, N_STAGINGS };

/* A send on which a pending call waits. */
typedef struct {
    ClewEvent row;
    gboolean call_shows; /* the call hangs on something else too */
} AwaitedSend;

struct ClewRows {
    ClewBuilder *builder;
    ClewPairing *pairing;
    ClewAttributeIndex *attributes;
    Staging stagings[N_STAGINGS];
    GArray *awaited_sends;
};

ClewRows *clew_rows_new(ClewBuilder *builder) {
    ClewRows *rows = g_new(ClewRows, 1);
    *rows = (ClewRows){builder,
                       clew_pairing_new(builder),
                       clew_attribute_index_new(clew_builder_peek(builder)->attribute_sets),
                       {{.flags = g_byte_array_new()}, {.flags = g_byte_array_new()}},
                       g_array_new(FALSE, FALSE, sizeof(AwaitedSend))};
    return rows;
}

void clew_rows_free(ClewRows *rows) {
    for (Staging *staging = rows->stagings; staging < rows->stagings + N_STAGINGS; staging++) {
        for (int i = 0; i < CLEW_N_ROW_COLUMNS; i++)
            clew_column_clear(&staging->columns[i]);
        g_byte_array_unref(staging->flags);
    }
    g_array_unref(rows->awaited_sends);
    clew_attribute_index_free(rows->attributes);
    clew_pairing_free(rows->pairing);
    g_free(rows);
}

static ClewColumn *column_of(ClewHistory *history, guint column) {
    return column < CLEW_N_FIELDS ? clew_history_edit_column(history, column)
                                  : &history->details[column - CLEW_N_FIELDS];
}

static gboolean add_events(const ClewRows *rows, const ClewRankRows *rank, GError **error) {
    const ClewStream *stream = rank->reader->stream;
    ClewHistory *history = clew_builder_peek(rows->builder);
    g_autofree ClewRowBlock *block = g_new(ClewRowBlock, 1);
    for (guint32 done = 0; done < stream->events.count; done += block->count) {
        clew_describe_rows(rank, stream->events.at + done, stream->events.count - done, block);
        guint32 first = clew_builder_add_rows(rows->builder, block->flags, block->count, error);
        if (first == CLEW_NONE)
            return FALSE;
        for (guint i = 0; i < CLEW_N_ROW_COLUMNS; i++)
            clew_block_append(block, i, column_of(history, i), first);
    }
    return TRUE;
}

static void stage(Staging *staging, const ClewRankRows *rank, const ClewUnplaced *unplaced) {
    const GArray *operations = unplaced->operations;
    g_autofree ClewRowBlock *block = operations->len ? g_new(ClewRowBlock, 1) : NULL;
    for (guint32 done = 0; done < operations->len; done += block->count) {
        guint32 first = staging->flags->len;
        clew_describe_rows(rank, &g_array_index(operations, guint32, done), operations->len - done,
                           block);
        g_byte_array_append(staging->flags, block->flags, block->count);
        for (guint i = 0; i < CLEW_N_ROW_COLUMNS; i++)
            clew_block_append(block, i, &staging->columns[i], first);
    }
    guint32 first = staging->flags->len - operations->len;
    for (guint i = 0; i < operations->len; i++)
        if (clew_ids_get(unplaced->instances, i) != CLEW_NONE)
            clew_column_set(&staging->columns[CLEW_N_FIELDS + CLEW_DETAIL_INSTANCE], first + i,
                            clew_int(clew_ids_get(unplaced->instances, i)));
}

static void note_awaited_sends(const ClewRows *rows, const ClewRankRows *rank,
                               const ClewRankLinks *links) {
    const ClewOperation *operations = rank->reader->stream->operations.at;
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < links->pending.operations->len; i++)
        g_hash_table_add(
            shown, GUINT_TO_POINTER(operations[clew_ids_get(links->pending.operations, i)].end));
    for (guint i = 0; i < links->awaited_sends->len; i++) {
        const ClewOperation *send = &operations[clew_ids_get(links->awaited_sends, i)];
        AwaitedSend awaited = {rank->first_event + send->position,
                               g_hash_table_contains(shown, GUINT_TO_POINTER(send->end))};
        g_array_append_val(rows->awaited_sends, awaited);
    }
}

gboolean clew_rows_add(ClewRows *rows, const ClewRankReader *reader, GError **error) {
    ClewRankRows rank = {
        reader, rows->attributes, clew_builder_peek(rows->builder)->n_rows,
        clew_builder_add_calls(rows->builder, reader->rank, reader->stream->calls.count, error)};
    if (rank.first_call == CLEW_NONE || !add_events(rows, &rank, error))
        return FALSE;
    clew_add_call_columns(&rank);
    g_auto(ClewRankLinks) links = clew_link_operations(rows->pairing, &rank);
    stage(&rows->stagings[PENDING], &rank, &links.pending);
    stage(&rows->stagings[OTHERS], &rank, &links.others);
    if (links.awaited_sends->len > 0)
        note_awaited_sends(rows, &rank, &links);
    return TRUE;
}

static void blame(ClewHistory *history, ClewEvent send) {
    const ClewCallSite *from =
        clew_call_site(&history->calls, clew_history_call(history, CLEW_DETAIL_END_CALL, send));
    const ClewField fields[] = {CLEW_FIELD_CALL, CLEW_FIELD_SITE, CLEW_FIELD_ROUTINE,
                                CLEW_FIELD_CALLPATH};
    const ClewQuark texts[] = {from->call, from->site, from->routine, from->callpath};
    history->flags[send] |= CLEW_FLAG_PENDING;
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        clew_column_set(clew_history_edit_column(history, fields[i]), send, clew_string(texts[i]));
}

static int compare_by_call(gconstpointer a, gconstpointer b, gpointer history) {
    return CLEW_COMPARE(
        clew_history_call(history, CLEW_DETAIL_END_CALL, ((const AwaitedSend *)a)->row),
        clew_history_call(history, CLEW_DETAIL_END_CALL, ((const AwaitedSend *)b)->row));
}

/* A send that was received holds nobody up, but a pending call has to show somewhere. */
static void blame_sends(ClewHistory *history, GArray *awaited) {
    g_array_sort_with_data(awaited, compare_by_call, history);
    gboolean call_shows = FALSE;
    for (guint i = 0; i < awaited->len; i++) {
        const AwaitedSend *send = &g_array_index(awaited, AwaitedSend, i);
        gboolean is_last = i + 1 == awaited->len || compare_by_call(send, send + 1, history) != 0;
        gboolean is_blamed = clew_history_other_end(history, send->row) == CLEW_NONE ||
                             (is_last && !call_shows && !send->call_shows);
        if (is_blamed)
            blame(history, send->row);
        call_shows = !is_last && (call_shows || is_blamed);
    }
}

static gboolean add_staged(const ClewRows *rows, const Staging *staging, GError **error) {
    guint32 count = staging->flags->len;
    guint32 first =
        count ? clew_builder_add_rows(rows->builder, staging->flags->data, count, error) : 0;
    gint64 codes[CLEW_ROWS_A_BLOCK];
    for (guint i = 0; first != CLEW_NONE && i < CLEW_N_ROW_COLUMNS; i++) {
        const ClewColumn *column = &staging->columns[i];
        for (guint32 done = 0; done < column->length; done += CLEW_ROWS_A_BLOCK) {
            guint32 n = MIN(CLEW_ROWS_A_BLOCK, column->length - done);
            clew_column_read(column, done, n, codes);
            clew_column_append_codes(column_of(clew_builder_peek(rows->builder), i), first + done,
                                     codes, n, column->kind);
        }
    }
    return first != CLEW_NONE;
}

gboolean clew_rows_finish(ClewRows *rows, GError **error) {
    blame_sends(clew_builder_peek(rows->builder), rows->awaited_sends);
    rows->builder->n_others = rows->stagings[OTHERS].flags->len;
    return add_staged(rows, &rows->stagings[PENDING], error) &&
           add_staged(rows, &rows->stagings[OTHERS], error);
}
