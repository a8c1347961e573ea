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

static void reorder(const ClewOtf2Reader *reader, guint from, guint to, const guint32 *sources, guint32 count) {
    for (guint i = from; i < to; i++)
        clew_column_reorder(&reader->columns[i], sources, count);
}

/* Those of cancelled sends, and the places that no M took. */
static void drop_rows(ClewOtf2Reader *reader) {
    ClewOtf2Rank *rank = &reader->rank;
    ClewColumn *posted = &reader->columns[CLEW_RANK_FIELDS + CLEW_FIELD_POSTED];
    g_autofree guint32 *sources = g_new(guint32, rank->n_rows);
    g_autofree guint32 *places = g_new(guint32, rank->n_rows);
    guint32 n_kept = 0;
    for (guint32 row = 0, end = rank->n_rows; row < rank->n_rows; row++) {
        places[row] = n_kept;
        sources[clew_otf2_get(reader, CLEW_RANK_FLAGS, row) & CLEW_RANK_DROPPED ? --end : n_kept++] = row;
        gint64 start = clew_column_code(posted, row);
        if (start != CLEW_NIL_CODE)
            clew_column_set(posted, row, places[start] == places[row] ? clew_nil() : clew_int(places[start]));
    }
    for (guint32 turn = 0; turn < rank->n_turns; turn++)
        if (clew_otf2_get(reader, CLEW_RANK_TURN, turn) >= 0)
            clew_otf2_set(reader, CLEW_RANK_TURN, turn, places[clew_otf2_get(reader, CLEW_RANK_TURN, turn)]);
    reorder(reader, CLEW_RANK_FLAGS, CLEW_RANK_TURN, sources, rank->n_rows);
    reorder(reader, CLEW_RANK_DETAILS, CLEW_RANK_CALLS, sources, rank->n_rows);
    reorder(reader, CLEW_RANK_FIELDS, reader->n_columns, sources, rank->n_rows);
    rank->n_rows = n_kept;
}

/* CLEW_NONE also for a call that is stated but lost. */
static inline ClewCall call_of(const ClewOtf2Reader *reader, ClewDetail detail, guint32 row) {
    gint64 start = clew_otf2_get(reader, STARTS, row);
    gint64 offset = detail == CLEW_DETAIL_START_CALL ? 0 : clew_otf2_get(reader, CLEW_RANK_DETAILS + detail, row);
    guint32 n_calls = reader->rank.n_calls;
    return (guint64)start < n_calls && offset != CLEW_NIL_CODE && (guint64)(start + offset) < n_calls
               ? (ClewCall)(start + offset) : CLEW_NONE;
}

static void time_rows(ClewOtf2Reader *reader) {
    for (guint32 row = 0; row < reader->rank.n_rows; row++) {
        gint64 flags = clew_otf2_get(reader, CLEW_RANK_FLAGS, row);
        ClewType type = flags & CLEW_FLAG_TYPE;
        ClewCall call = call_of(reader, clew_otf2_timing_detail(type), row);
        if (flags & (CLEW_FLAG_PENDING | CLEW_RANK_HAS_DURATION))
            continue;
        gint64 duration = clew_otf2_get(reader, CLEW_RANK_CALLS + CLEW_CALLS_DURATION, call);
        if (duration != CLEW_NIL_CODE)
            clew_otf2_set(reader, CLEW_RANK_FIELDS + CLEW_FIELD_DURATION, row, duration);
        else if (type == CLEW_WRITE && clew_ids_contain(reader->hung_calls, call))
            clew_otf2_set(reader, CLEW_RANK_FLAGS, row, flags | CLEW_FLAG_PENDING);
    }
}

static int compare_entries(gconstpointer a, gconstpointer b, gpointer entries) {
    return CLEW_COMPARE(clew_column_code(entries, *(const guint32 *)a),
                        clew_column_code(entries, *(const guint32 *)b));
}

/* Threads are read one by one, and an export writes a call where its rows stand. */
static void sort_calls(const ClewOtf2Reader *reader) {
    guint32 count = reader->rank.n_calls;
    g_autoptr(GArray) sources = clew_ids_new();
    g_autofree guint32 *places = g_new(guint32, count);
    for (ClewCall call = 0; call < count; call++)
        clew_ids_add(sources, call);
    g_array_sort_with_data(sources, compare_entries, &reader->columns[CLEW_RANK_CALLS + CLEW_CALLS_ENTRY]);
    for (ClewCall call = 0; call < count; call++)
        places[clew_ids_get(sources, call)] = call;
    reorder(reader, CLEW_RANK_CALLS, CLEW_RANK_FIELDS, (const guint32 *)sources->data, count);
    for (guint32 row = 0; row < reader->rank.n_rows; row++) {
        ClewCall start = call_of(reader, CLEW_DETAIL_START_CALL, row);
        for (guint detail = CLEW_OTF2_N_CALL_DETAILS; detail-- > 0;) {
            ClewCall call = call_of(reader, detail, row);
            clew_column_set(&reader->columns[CLEW_RANK_DETAILS + detail], row,
                            call == CLEW_NONE ? clew_nil() : clew_int((gint64)places[call] - (detail ? places[start] : 0)));
        }
    }
}

void clew_otf2_end_rank(ClewOtf2Reader *reader) {
    merge_threads(reader);
    if (reader->rank.has_dropped_rows)
        drop_rows(reader);
    time_rows(reader);
    /* Sorting also forgets the calls that are lost. */
    if (reader->rank.has_unsorted_calls || reader->rank.n_named_calls > reader->rank.n_calls)
        sort_calls(reader);
}

/* Adds `shift` to the integers. The memory goes at once, as two ranks may be all of a history. */
static void move_column(ClewColumn *from, guint32 count, ClewColumn *to, guint32 first, gint64 shift) {
    count = MIN(count, from->length);
    if (first == 0 && shift == 0 && count == from->length) {
        from->divisor = to->divisor;
        *to = *from;
        *from = (ClewColumn){0};
        return;
    }
    for (guint32 row = 0; (from->kinds || from->boxed) && row < count; row++)
        clew_column_set(to, first + row, clew_column_get(from, row));
    for (guint32 row = 0; !from->kinds && !from->boxed && row < count; row += BLOCK) {
        gint64 codes[BLOCK];
        guint32 n = MIN(BLOCK, count - row);
        clew_column_read(from, row, n, codes);
        for (guint32 i = 0; shift && i < n; i++)
            codes[i] += codes[i] == CLEW_NIL_CODE ? 0 : shift;
        clew_column_append_codes(to, first + row, codes, n, from->kind);
    }
    clew_column_clear(from);
}

static gboolean add_rows(const ClewOtf2Reader *reader, GError **error) {
    ClewBuilder *builder = reader->shared->builder;
    for (guint32 row = 0; row < reader->rank.n_rows; row += BLOCK) {
        gint64 codes[BLOCK];
        guint8 flags[BLOCK];
        guint32 n = MIN(BLOCK, reader->rank.n_rows - row);
        clew_column_read(&reader->columns[CLEW_RANK_FLAGS], row, n, codes);
        for (guint32 i = 0; i < n; i++) {
            flags[i] = (guint8)codes[i];
            codes[i] = reader->rank.pid;
        }
        guint32 first = clew_builder_add_rows(builder, flags, n, error);
        if (first == CLEW_NONE)
            return FALSE;
        clew_column_append_codes(clew_history_edit_column(builder->history, CLEW_FIELD_PID), first, codes, n, CLEW_INT);
    }
    return TRUE;
}

/* Stacks are numbered as the calls come to them, whichever worker met them first. */
static void move_stacks(const ClewOtf2Reader *reader, ClewCall first) {
    ClewBuilder *builder = reader->shared->builder;
    const GArray *own = reader->notes->history->calls.stacks;
    guint32 *numbers = (guint32 *)g_array_set_size(reader->shared_stacks, own->len)->data;
    for (ClewCall call = 0; call < reader->rank.n_calls; call += BLOCK) {
        gint64 codes[BLOCK];
        guint32 n = MIN(BLOCK, reader->rank.n_calls - call);
        clew_column_read(&reader->columns[CLEW_RANK_CALLS + CLEW_CALLS_STACK], call, n, codes);
        for (guint32 i = 0; i < n; i++) {
            if (!numbers[codes[i]])
                numbers[codes[i]] = clew_builder_stack(builder, g_array_index(own, ClewStack, codes[i])) + 1;
            codes[i] = numbers[codes[i]] - 1;
        }
        clew_column_append_codes(&builder->history->calls.columns[CLEW_CALLS_STACK], first + call, codes, n, CLEW_INT);
    }
}

static gboolean add_calls(const ClewOtf2Reader *reader, guint32 first_row, GError **error) {
    const ClewOtf2Rank *rank = &reader->rank;
    ClewHistory *history = reader->shared->builder->history;
    ClewCall first = clew_builder_add_calls(reader->shared->builder, rank->pid, rank->n_calls, error);
    if (first == CLEW_NONE)
        return FALSE;
    move_stacks(reader, first);
    for (guint i = CLEW_CALLS_STACK + 1; i < CLEW_N_CALL_COLUMNS; i++)
        move_column(&reader->columns[CLEW_RANK_CALLS + i], rank->n_calls, &history->calls.columns[i], first, 0);
    for (guint i = 0; i < CLEW_OTF2_N_CALL_DETAILS; i++)
        move_column(&reader->columns[CLEW_RANK_DETAILS + i], rank->n_rows, &history->details[i], first_row, i ? 0 : first);
    return TRUE;
}

static void hand_over_notes(ClewOtf2Reader *reader) {
    ClewOtf2Shared *shared = reader->shared;
    ClewHistory *notes = clew_builder_peek(reader->notes);
    for (guint i = 0; i < notes->gaps->len; i++) {
        const ClewGap *gap = &g_array_index(notes->gaps, ClewGap, i);
        clew_builder_add_gap(shared->builder, clew_quark_text(gap->reason), gap->count);
    }
    g_array_set_size(notes->gaps, 0);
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
    ClewHistory *history = reader->shared->builder->history;
    guint32 first = history->n_rows;
    gboolean has_calls = reader->dialect == CLEW_OTF2_FOREIGN || reader->dialect == CLEW_OTF2_OWN_CALLS;
    if (reader->error) {
        g_propagate_error(error, g_steal_pointer(&reader->error));
        return FALSE;
    }
    if (!add_rows(reader, error) || (has_calls && !add_calls(reader, first, error)))
        return FALSE;
    for (guint field = CLEW_FIELD_PID + 1; field < history->fields->len; field++)
        if (field != CLEW_FIELD_WAIT || !has_calls)
            move_column(&reader->columns[CLEW_RANK_FIELDS + field], reader->rank.n_rows,
                        clew_history_edit_column(history, field), first, 0);
    clew_otf2_link_rank(reader, first);
    hand_over_notes(reader);
    for (guint i = 0; i < reader->n_columns; i++)
        clew_column_clear(&reader->columns[i]);
    g_hash_table_remove_all(reader->older_requests);
    g_array_set_size(reader->hung_calls, 0);
    reader->rank = (ClewOtf2Rank){0};
    return TRUE;
}
