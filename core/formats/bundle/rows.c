#include "formats/bundle/rows.h"

#include "base/parallel.h"
#include "formats/bundle/annotations.h"
#include "formats/bundle/columns.h"
#include "formats/bundle/dropped.h"
#include "formats/bundle/links.h"
#include "formats/bundle/misuses.h"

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
    clew_pack_row_columns(clew_builder_peek(builder));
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

static void stage(Staging *staging, const ClewRankRows *rank, const ClewUnplaced *unplaced) {
    const ClewStream *stream = rank->reader->stream;
    const guint32 *operations = (const guint32 *)unplaced->operations->data;
    guint32 count = unplaced->operations->len;
    guint32 first = staging->flags->len;
    ClewColumn *columns[CLEW_N_ROW_COLUMNS];
    for (guint i = 0; i < CLEW_N_ROW_COLUMNS; i++)
        columns[i] = &staging->columns[i];
    clew_add_row_columns(rank, operations, count, columns, first);
    g_byte_array_set_size(staging->flags, first + count);
    for (guint32 i = 0; i < count; i++) {
        guint32 instance = clew_ids_get(unplaced->instances, i);
        staging->flags->data[first + i] =
            clew_row_flags(clew_stream_kind(stream, &stream->operations.at[operations[i]]));
        if (instance != CLEW_NONE)
            clew_column_set(columns[CLEW_N_FIELDS + CLEW_DETAIL_INSTANCE], first + i,
                            clew_int(instance));
    }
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

/* The parts of adding a rank, which write to nothing that another one reads. */
enum { ADD_EVENTS, ADD_LINKS, ADD_CALLS, N_PARTS };

typedef struct {
    const ClewRows *rows;
    const ClewRankRows *rank;
    ClewRankLinks *links;
} Adding;

static void add_part(gpointer data, guint worker G_GNUC_UNUSED, guint part) {
    const Adding *adding = data;
    const ClewRankRows *rank = adding->rank;
    const ClewStream *stream = rank->reader->stream;
    if (part == ADD_LINKS) {
        *adding->links = clew_link_operations(adding->rows->pairing, rank);
    } else if (part == ADD_CALLS) {
        clew_add_call_columns(rank);
    } else {
        ClewColumn *columns[CLEW_N_ROW_COLUMNS];
        for (guint i = 0; i < CLEW_N_ROW_COLUMNS; i++)
            columns[i] = clew_row_column(clew_builder_peek(adding->rows->builder), i);
        clew_add_row_columns(rank, stream->events.at, stream->events.count, columns,
                             rank->first_event);
    }
}

gboolean clew_rows_add(ClewRows *rows, const ClewRankReader *reader, GError **error) {
    enum { WORTH_THREADS = 1 << 17 };
    const ClewStream *stream = reader->stream;
    ClewRankRows rank = {
        reader, rows->attributes, clew_builder_peek(rows->builder)->n_rows,
        clew_builder_add_calls(rows->builder, reader->rank, stream->calls.count, error)};
    if (rank.first_call == CLEW_NONE ||
        clew_builder_add_rows(rows->builder, NULL, stream->events.count, error) == CLEW_NONE)
        return FALSE;
    rank.first_turns = clew_add_dropped(reader, rank.first_call);
    g_auto(ClewRankLinks) links = {0};
    guint n_workers = stream->calls.count < WORTH_THREADS ? 1 : clew_count_workers(N_PARTS);
    clew_pipeline_run(
        &(ClewPipeline){N_PARTS, n_workers, add_part, .data = &(Adding){rows, &rank, &links}},
        NULL);
    clew_add_fields_of_marks(&rank, links.marks);
    clew_add_misuses(&rank);
    clew_add_annotations(&rank);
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
    gint64 codes[CLEW_ROWS_A_PACKED_BLOCK];
    for (guint i = 0; first != CLEW_NONE && i < CLEW_N_ROW_COLUMNS; i++) {
        const ClewColumn *column = &staging->columns[i];
        for (guint32 done = 0; done < column->length; done += CLEW_ROWS_A_PACKED_BLOCK) {
            guint32 n = MIN(CLEW_ROWS_A_PACKED_BLOCK, column->length - done);
            clew_column_read(column, done, n, codes);
            clew_column_append_codes(clew_row_column(clew_builder_peek(rows->builder), i),
                                     first + done, codes, n, column->kind);
        }
    }
    return first != CLEW_NONE;
}

ClewPairing *clew_rows_pairing(const ClewRows *rows) {
    return rows->pairing;
}

gboolean clew_rows_finish(ClewRows *rows, GError **error) {
    clew_pairing_finish(rows->pairing);
    blame_sends(clew_builder_peek(rows->builder), rows->awaited_sends);
    rows->builder->n_others = rows->stagings[OTHERS].flags->len;
    return add_staged(rows, &rows->stagings[PENDING], error) &&
           add_staged(rows, &rows->stagings[OTHERS], error);
}
