/* Puts a rank's columns in order once its records are read, and adds them to the history. */
#include "formats/otf2/reader.h"

enum { BLOCK = 1024, STARTS = CLEW_RANK_DETAILS + CLEW_DETAIL_START_CALL };

static int compare_stamps(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(((const ClewAction *)a)->stamp, ((const ClewAction *)b)->stamp);
}

/* The sort is stable, and clock corrections must not reorder a thread's own records. */
static void merge_threads(ClewOtf2Reader *reader) {
    for (guint i = 1; i < reader->actions->len; i++) {
        ClewAction *action = &g_array_index(reader->actions, ClewAction, i);
        if (action->thread == action[-1].thread)
            action->stamp = MAX(action->stamp, action[-1].stamp);
    }
    g_array_sort(reader->actions, compare_stamps);
    for (guint i = 0; i < reader->actions->len; i++)
        clew_otf2_act(reader, &g_array_index(reader->actions, ClewAction, i));
    g_array_set_size(reader->actions, 0);
}

static void flush_buffers(const ClewOtf2Reader *reader) {
    for (const ClewOtf2Rows *rows = reader->parts; rows < reader->parts + CLEW_N_PARTS; rows++)
        for (guint i = 0; i < CLEW_RANK_USER_FIELDS; i++)
            clew_column_buffer_flush(&rows->buffers[i], &rows->columns[i]);
}

static void reorder(const ClewOtf2Reader *reader, guint from, guint to, const guint32 *sources,
                    guint32 count) {
    for (guint i = from; i < to; i++)
        clew_column_reorder(&reader->parts->columns[i], sources, count);
}

/* Those of cancelled sends, and the places that no M took. */
static void drop_rows(ClewOtf2Reader *reader) {
    ClewOtf2Rank *rank = &reader->rank;
    ClewColumn *posted = &reader->parts->columns[CLEW_RANK_FIELDS + CLEW_FIELD_POSTED];
    g_autofree guint32 *sources = g_new(guint32, reader->parts->count);
    g_autofree guint32 *places = g_new(guint32, reader->parts->count);
    guint32 n_kept = 0;
    for (guint32 row = 0, end = reader->parts->count; row < reader->parts->count; row++) {
        places[row] = n_kept;
        sources[clew_otf2_get(reader->parts, CLEW_RANK_FLAGS, row) & CLEW_RANK_DROPPED ? --end
                                                                                       : n_kept++] =
            row;
        gint64 start = clew_column_code(posted, row);
        if (start != CLEW_NIL_CODE)
            clew_column_set(posted, row,
                            places[start] == places[row] ? clew_nil() : clew_int(places[start]));
    }
    for (guint32 turn = 0; turn < rank->n_turns; turn++)
        if (clew_otf2_get(reader->parts, CLEW_RANK_TURN, turn) >= 0)
            clew_column_set(&reader->parts->columns[CLEW_RANK_TURN], turn,
                            clew_int(places[clew_otf2_get(reader->parts, CLEW_RANK_TURN, turn)]));
    reorder(reader, CLEW_RANK_FLAGS, CLEW_RANK_TURN, sources, reader->parts->count);
    reorder(reader, CLEW_RANK_DETAILS, CLEW_RANK_CALLS, sources, reader->parts->count);
    reorder(reader, CLEW_RANK_FIELDS, reader->shared->n_columns, sources, reader->parts->count);
    reader->parts->count = n_kept;
}

/* CLEW_NONE also for a call that is stated but lost. */
static inline ClewCall call_at(const ClewOtf2Reader *reader, gint64 start, gint64 offset) {
    guint32 n_calls = reader->rank.n_calls;
    return (guint64)start < n_calls && offset != CLEW_NIL_CODE &&
                   (guint64)(start + offset) < n_calls
               ? (ClewCall)(start + offset)
               : CLEW_NONE;
}

static ClewCall call_of(const ClewOtf2Reader *reader, const ClewOtf2Rows *rows, ClewDetail detail,
                        guint32 row) {
    return call_at(reader, clew_otf2_get(rows, STARTS, row),
                   detail ? clew_otf2_get(rows, CLEW_RANK_DETAILS + detail, row) : 0);
}

static void time_rows(const ClewOtf2Reader *reader, guint32 first, guint32 count) {
    const ClewOtf2Rows *rows = reader->parts;
    gint64 flags[BLOCK], starts[BLOCK], ends[BLOCK], durations[BLOCK];
    ClewCall calls[BLOCK] = {0};
    clew_column_read(&rows->columns[CLEW_RANK_FLAGS], first, count, flags);
    clew_column_read(&rows->columns[STARTS], first, count, starts);
    clew_column_read(&rows->columns[CLEW_RANK_DETAILS + CLEW_DETAIL_END_CALL], first, count, ends);
    for (guint32 i = 0; i < count; i++)
        calls[i] =
            call_at(reader, starts[i], clew_otf2_sends(flags[i] & CLEW_FLAG_TYPE) ? 0 : ends[i]);
    clew_column_gather(&rows->columns[CLEW_RANK_CALLS + CLEW_CALLS_DURATION], calls, count,
                       durations);
    for (guint32 i = 0; i < count; i++) {
        if (flags[i] & (CLEW_FLAG_PENDING | CLEW_RANK_HAS_DURATION))
            continue;
        if (durations[i] != CLEW_NIL_CODE)
            clew_otf2_set(rows, CLEW_RANK_FIELDS + CLEW_FIELD_DURATION, first + i, durations[i]);
        else if ((flags[i] & CLEW_FLAG_TYPE) == CLEW_WRITE &&
                 clew_ids_contain(reader->hung_calls, calls[i]))
            clew_otf2_set(rows, CLEW_RANK_FLAGS, first + i, flags[i] | CLEW_FLAG_PENDING);
    }
}

static int compare_entries(gconstpointer a, gconstpointer b, gpointer entries) {
    return CLEW_COMPARE(clew_column_code(entries, *(const guint32 *)a),
                        clew_column_code(entries, *(const guint32 *)b));
}

static void renumber_calls(const ClewOtf2Reader *reader, const ClewOtf2Rows *rows,
                           const guint32 *places) {
    for (guint32 row = 0; row < rows->count; row++) {
        ClewCall start = call_of(reader, rows, CLEW_DETAIL_START_CALL, row);
        for (guint detail = CLEW_OTF2_N_CALL_DETAILS; detail-- > 0;) {
            ClewCall call = call_of(reader, rows, detail, row);
            clew_column_set(&rows->columns[CLEW_RANK_DETAILS + detail], row,
                            call == CLEW_NONE
                                ? clew_nil()
                                : clew_int((gint64)places[call] - (detail ? places[start] : 0)));
        }
    }
}

/* Threads are read one by one, and an export writes a call where its rows stand. */
static void sort_calls(const ClewOtf2Reader *reader) {
    guint32 count = reader->rank.n_calls;
    g_autoptr(GArray) sources = clew_ids_new();
    g_autofree guint32 *places = g_new(guint32, count);
    for (ClewCall call = 0; call < count; call++)
        clew_ids_add(sources, call);
    g_array_sort_with_data(sources, compare_entries,
                           &reader->parts->columns[CLEW_RANK_CALLS + CLEW_CALLS_ENTRY]);
    for (ClewCall call = 0; call < count; call++)
        places[clew_ids_get(sources, call)] = call;
    reorder(reader, CLEW_RANK_CALLS, CLEW_RANK_FIELDS, (const guint32 *)sources->data, count);
    for (ClewPart part = 0; part < CLEW_N_PARTS; part++)
        renumber_calls(reader, &reader->parts[part], places);
}

/* Adds `shift` to the integers. The memory goes at once, as two ranks may be all of a history. */
static void move_column(ClewColumn *from, guint32 count, ClewColumn *to, guint32 first,
                        gint64 shift) {
    count = MIN(count, from->length);
    if (first == 0 && shift == 0 && to->length == 0 && from->packs == to->packs &&
        count == from->length) {
        from->divisor = to->divisor;
        *to = *from;
        *from = (ClewColumn){0};
        return;
    }
    if (from->width == 0 && !from->boxed) {
        clew_column_append_run(to, first, from->constant + shift, count, from->kind);
        count = 0;
    }
    for (guint32 row = 0; (from->kinds || from->boxed) && row < count; row++)
        clew_column_set(to, first + row, clew_column_get(from, row));
    for (guint32 row = 0, n; !from->kinds && !from->boxed && row < count; row += n) {
        gint64 codes[BLOCK];
        n = MIN(BLOCK - (first + row) % BLOCK, count - row);
        clew_column_read(from, row, n, codes);
        for (guint32 i = 0; shift && i < n; i++)
            codes[i] += codes[i] == CLEW_NIL_CODE ? 0 : shift;
        clew_column_append_codes(to, first + row, codes, n, from->kind);
    }
    clew_column_clear(from);
}

/* Two ranks may be all of a history. */
void clew_otf2_begin_rank(const ClewOtf2Reader *reader) {
    static const guint large[] = {STARTS, CLEW_RANK_CALLS + CLEW_CALLS_ENTRY,
                                  CLEW_RANK_FIELDS + CLEW_FIELD_TIME,
                                  CLEW_RANK_FIELDS + CLEW_FIELD_POSTED};
    for (gsize i = 0; i < G_N_ELEMENTS(large); i++)
        clew_column_pack(&reader->parts->columns[large[i]]);
}

void clew_otf2_end_rank(ClewOtf2Reader *reader) {
    merge_threads(reader);
    flush_buffers(reader);
    for (const ClewOtf2Rows *rows = reader->parts; rows < reader->parts + CLEW_N_PARTS; rows++)
        clew_column_append_run(&rows->columns[CLEW_RANK_FIELDS + CLEW_FIELD_PID], 0,
                               reader->rank.pid, rows->count, CLEW_INT);
    if (reader->rank.has_dropped_rows)
        drop_rows(reader);
    for (guint32 row = 0; row < reader->parts->count; row += BLOCK)
        time_rows(reader, row, MIN(BLOCK, reader->parts->count - row));
    flush_buffers(reader);
    /* Sorting also forgets the calls that are lost. */
    if (reader->rank.has_unsorted_calls || reader->rank.n_named_calls > reader->rank.n_calls)
        sort_calls(reader);
}

/* The rows' calls are counted from `first_call`, which is CLEW_NONE if the history has none. */
static gboolean add_rows(ClewBuilder *builder, const ClewOtf2Rows *rows, ClewCall first_call,
                         GError **error) {
    ClewHistory *history = clew_builder_peek(builder);
    guint32 first = history->n_rows;
    for (guint field = 0; field < history->fields->len; field++)
        if (field != CLEW_FIELD_WAIT || first_call == CLEW_NONE)
            move_column(&rows->columns[CLEW_RANK_FIELDS + field], rows->count,
                        clew_history_edit_column(history, field), first, 0);
    for (guint i = 0; i < CLEW_OTF2_N_CALL_DETAILS && first_call != CLEW_NONE; i++)
        move_column(&rows->columns[CLEW_RANK_DETAILS + i], rows->count, &history->details[i], first,
                    i ? 0 : first_call);
    for (guint32 row = 0; row < rows->count; row += BLOCK) {
        gint64 codes[BLOCK];
        guint8 flags[BLOCK];
        guint32 n = MIN(BLOCK, rows->count - row);
        clew_column_read(&rows->columns[CLEW_RANK_FLAGS], row, n, codes);
        for (guint32 i = 0; i < n; i++)
            flags[i] = (guint8)codes[i];
        if (clew_builder_add_rows(builder, flags, n, error) == CLEW_NONE)
            return FALSE;
    }
    return TRUE;
}

static void stage(const ClewOtf2Shared *shared, const ClewOtf2Rows *rows, ClewOtf2Rows *staged,
                  ClewCall first_call) {
    for (guint i = 0; i < shared->n_columns && rows->count > 0; i++)
        move_column(&rows->columns[i], rows->count, &staged->columns[i], staged->count,
                    i == STARTS ? first_call : 0);
    staged->count += rows->count;
}

gboolean clew_otf2_add_staged(ClewOtf2Shared *shared, GError **error) {
    ClewHistory *history = clew_builder_peek(shared->builder);
    const ClewOtf2Rows *others = &shared->staged[CLEW_PART_OTHERS];
    ClewCall first_call = history->calls.count > 0 ? 0 : CLEW_NONE;
    if (!add_rows(shared->builder, &shared->staged[CLEW_PART_PENDING], first_call, error))
        return FALSE;
    move_column(&others->columns[CLEW_RANK_INSTANCE], others->count,
                &history->details[CLEW_DETAIL_INSTANCE], history->n_rows, 0);
    shared->builder->n_others = others->count;
    return add_rows(shared->builder, others, first_call, error);
}

void clew_otf2_clear_parts(ClewOtf2Rows *parts, guint n_columns) {
    for (ClewOtf2Rows *rows = parts; rows < parts + CLEW_N_PARTS; rows++) {
        for (guint i = 0; rows->columns && i < n_columns; i++)
            clew_column_clear(&rows->columns[i]);
        rows->count = 0;
    }
}

static guint32 share_call_site(const ClewOtf2Reader *reader, ClewCallSite from) {
    ClewBuilder *builder = reader->shared->builder;
    from.stack =
        clew_stacks_copy(builder->history->stacks, reader->notes->history->stacks, from.stack);
    return clew_builder_call_site(builder, from);
}

/* Call sites are numbered as the calls come to them, whichever worker met them first. */
static void move_stacks(const ClewOtf2Reader *reader, ClewCall first) {
    ClewBuilder *builder = reader->shared->builder;
    const GArray *own = reader->notes->history->calls.sites;
    guint32 *numbers = (guint32 *)g_array_set_size(reader->shared_stacks, own->len)->data;
    for (ClewCall call = 0; call < reader->rank.n_calls; call += BLOCK) {
        gint64 codes[BLOCK];
        guint32 n = MIN(BLOCK, reader->rank.n_calls - call);
        clew_column_read(&reader->parts->columns[CLEW_RANK_CALLS + CLEW_CALLS_SITE], call, n,
                         codes);
        for (guint32 i = 0; i < n; i++) {
            if (!numbers[codes[i]])
                numbers[codes[i]] =
                    share_call_site(reader, g_array_index(own, ClewCallSite, codes[i])) + 1;
            codes[i] = numbers[codes[i]] - 1;
        }
        clew_column_append_codes(&builder->history->calls.columns[CLEW_CALLS_SITE], first + call,
                                 codes, n, CLEW_INT);
    }
}

static ClewCall add_calls(const ClewOtf2Reader *reader, GError **error) {
    const ClewOtf2Rank *rank = &reader->rank;
    ClewHistory *history = reader->shared->builder->history;
    ClewCall first =
        clew_builder_add_calls(reader->shared->builder, rank->pid, rank->n_calls, error);
    if (first == CLEW_NONE)
        return CLEW_NONE;
    move_stacks(reader, first);
    for (guint i = CLEW_CALLS_SITE + 1; i < CLEW_N_CALL_COLUMNS; i++)
        move_column(&reader->parts->columns[CLEW_RANK_CALLS + i], rank->n_calls,
                    &history->calls.columns[i], first, 0);
    return first;
}

static void hand_over_notes(ClewOtf2Reader *reader) {
    ClewOtf2Shared *shared = reader->shared;
    ClewHistory *notes = clew_builder_peek(reader->notes);
    for (guint i = 0; i < notes->gaps->len; i++) {
        const ClewDiagnostic *gap = notes->gaps->pdata[i];
        clew_builder_add_gap(shared->builder, gap->message, gap->count);
    }
    g_ptr_array_set_size(notes->gaps, 0);
    if (!clew_builder_peek(shared->builder)->command)
        clew_builder_peek(shared->builder)->command = g_steal_pointer(&notes->command);
    if (reader->rank.is_doubtful) {
        clew_bits_set(shared->lacks_sends, reader->rank.pid);
        clew_bits_set(shared->lacks_receives, reader->rank.pid);
    }
    if (reader->rank.is_damaged && !shared->damaged)
        shared->damaged = clew_bits_new(clew_builder_count_processes(shared->builder));
    if (reader->rank.is_damaged)
        clew_bits_set(shared->damaged, reader->rank.pid);
}

gboolean clew_otf2_add_rank(ClewOtf2Reader *reader, GError **error) {
    ClewOtf2Shared *shared = reader->shared;
    guint32 first = clew_builder_peek(shared->builder)->n_rows;
    gboolean has_calls =
        reader->dialect == CLEW_OTF2_FOREIGN || reader->dialect == CLEW_OTF2_OWN_CALLS;
    if (reader->error) {
        g_propagate_error(error, g_steal_pointer(&reader->error));
        return FALSE;
    }
    ClewCall first_call = has_calls ? add_calls(reader, error) : CLEW_NONE;
    if ((has_calls && first_call == CLEW_NONE) ||
        !add_rows(shared->builder, reader->parts, first_call, error))
        return FALSE;
    clew_otf2_link_rank(reader, first);
    for (ClewPart part = CLEW_PART_PENDING; part < CLEW_N_PARTS; part++)
        stage(shared, &reader->parts[part], &shared->staged[part], first_call);
    hand_over_notes(reader);
    clew_otf2_clear_parts(reader->parts, shared->n_columns);
    g_hash_table_remove_all(reader->older_requests);
    g_array_set_size(reader->hung_calls, 0);
    reader->rank = (ClewOtf2Rank){0};
    return TRUE;
}
