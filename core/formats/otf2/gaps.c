/* What the tool that wrote an archive left out, so that nobody blames the program for it. */
#include "formats/otf2/reader.h"

static int compare_calls(gconstpointer a, gconstpointer b) {
    return g_strcmp0(clew_quark_text(((const ClewOtf2Call *)a)->name),
                     clew_quark_text(((const ClewOtf2Call *)b)->name));
}

/* By name, since which reader met a call first is chance. */
static GArray *add_up_calls(const GPtrArray *definitions) {
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(ClewOtf2Call));
    for (guint i = 0; i < definitions->len; i++)
        for (guint j = 0; j < clew_otf2_calls(definitions->pdata[i])->len; j++)
            g_array_append_vals(calls, clew_otf2_calls(definitions->pdata[i])->pdata[j], 1);
    g_array_sort(calls, compare_calls);
    for (guint i = calls->len; i-- > 1;) {
        ClewOtf2Call *call = &g_array_index(calls, ClewOtf2Call, i);
        if (call->name == call[-1].name) {
            call[-1].has_records |= call->has_records;
            call[-1].n_calls += call->n_calls;
            call->n_calls = 0;
        }
    }
    return calls;
}

void clew_otf2_note_unmodelled(ClewBuilder *builder, const char *ordering, guint64 count) {
    g_autofree char *reason =
        g_strconcat("calls for ", ordering, ", whose ordering Clew does not model", NULL);
    clew_builder_add_gap(builder, reason, count);
}

static gboolean moves_messages(const ClewFunction *function) {
    ClewCallRole role = function->role;
    return role == CLEW_CALL_SEND || role == CLEW_CALL_RECEIVE || role == CLEW_CALL_EXCHANGE ||
           role == CLEW_CALL_MATCHED_RECEIVE || role == CLEW_CALL_START;
}

/* A single call without a record may have named MPI_PROC_NULL. If none of its name has one, the
 * tool does not record that call. Returns whether messages are missing. */
static gboolean count_unrecorded_calls(const ClewOtf2Shared *shared, const GArray *calls) {
    gboolean lacks_messages = FALSE;
    for (guint i = 0; i < calls->len; i++) {
        const ClewOtf2Call *call = &g_array_index(calls, ClewOtf2Call, i);
        const ClewFunction *function = call->function;
        if (function->unmodelled)
            clew_otf2_note_unmodelled(shared->builder, function->unmodelled, call->n_calls);
        if (call->has_records || call->n_calls == 0 || function->form > CLEW_FORM_IMMEDIATE ||
            !(function->op || function->role == CLEW_CALL_FILE_ACCESS || moves_messages(function)))
            continue;
        g_autofree char *named = g_strdup_printf("%s calls", clew_quark_text(call->name));
        const char *what = named;
        if (function->object != CLEW_OBJECT_COMM)
            what = function->object == CLEW_OBJECT_WINDOW ? "one-sided calls" : "file calls";
        else if (function->op)
            what =
                function->form == CLEW_FORM_BLOCKING ? "collectives" : "non-blocking collectives";
        g_autofree char *reason = g_strconcat(what, " recorded only as regions", NULL);
        clew_builder_add_gap(shared->builder, reason, call->n_calls);
        lacks_messages |= moves_messages(function);
    }
    return lacks_messages;
}

static gboolean is_message_end(const ClewHistory *history, guint32 row) {
    return clew_history_type(history, row) <= CLEW_READ &&
           !(history->flags[row] & CLEW_FLAG_IN_INSTANCE) &&
           clew_history_code(history, CLEW_FIELD_PEER, row) != CLEW_NIL_CODE;
}

static GBytes *channel_of(const ClewHistory *history, guint32 row) {
    gboolean sends = clew_history_type(history, row) == CLEW_WRITE;
    gint64 key[] = {clew_history_code(history, sends ? CLEW_FIELD_PID : CLEW_FIELD_PEER, row),
                    clew_history_code(history, sends ? CLEW_FIELD_PEER : CLEW_FIELD_PID, row),
                    clew_history_code(history, CLEW_FIELD_TAG, row),
                    clew_history_code(history, CLEW_FIELD_COMM, row)};
    return g_bytes_new(key, sizeof key);
}

/* Where a channel lacks an end, every pairing in it may be off by one. */
static void mark_doubtful_channels(const ClewOtf2Shared *shared, gboolean all_ranks) {
    const ClewHistory *history = clew_builder_peek(shared->builder);
    g_autoptr(GHashTable) channels =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (guint32 row = 0; row < history->n_rows; row++) {
        if (history->link[row] != CLEW_NONE || !is_message_end(history, row))
            continue;
        gboolean sends = clew_history_type(history, row) == CLEW_WRITE;
        if (all_ranks || clew_bits_get(sends ? shared->lacks_receives : shared->lacks_sends,
                                       (gsize)clew_history_code(history, CLEW_FIELD_PEER, row)))
            g_hash_table_add(channels, channel_of(history, row));
    }
    for (guint32 row = 0; g_hash_table_size(channels) > 0 && row < history->n_rows; row++) {
        g_autoptr(GBytes) channel = is_message_end(history, row) ? channel_of(history, row) : NULL;
        if (channel && g_hash_table_contains(channels, channel))
            clew_builder_add_flags(shared->builder, row, CLEW_FLAG_UNCERTAIN);
    }
}

void clew_otf2_note_gaps(const ClewOtf2Shared *shared, const GPtrArray *definitions) {
    g_autoptr(GArray) calls = add_up_calls(definitions);
    mark_doubtful_channels(shared, count_unrecorded_calls(shared, calls));
    if (clew_builder_peek(shared->builder)->n_rows == 0 && !shared->damaged)
        clew_builder_add_gap(shared->builder, "the trace holds no MPI communication; ranks",
                             clew_builder_count_processes(shared->builder));
}
