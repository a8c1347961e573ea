/* What the tool that wrote an archive left out, so that nobody blames the program for it. */
#include "formats/otf2-reader.h"

/* A single call without a record may have named MPI_PROC_NULL. If none of its name has one, the
 * tool does not record that call. Returns whether messages are missing. */
static gboolean count_unrecorded_calls(ClewOtf2Reader *reader) {
    const GPtrArray *calls = clew_otf2_calls(reader->definitions);
    gboolean lacks_messages = FALSE;
    for (guint i = 0; i < calls->len; i++) {
        const ClewOtf2Call *call = calls->pdata[i];
        if (call->kind < CLEW_REGION_SEND || call->has_records || call->n_calls == 0)
            continue;
        g_autofree char *named = g_strdup_printf("%s calls", g_quark_to_string(call->name));
        const char *what = named;
        if (call->kind >= CLEW_REGION_COLLECTIVE)
            what =
                call->kind == CLEW_REGION_COLLECTIVE ? "collectives" : "non-blocking collectives";
        g_autofree char *reason = g_strconcat(what, " recorded only as regions", NULL);
        clew_builder_add_gap(reader->builder, reason, call->n_calls);
        lacks_messages |= call->kind < CLEW_REGION_COLLECTIVE;
    }
    return lacks_messages;
}

static gint64 code_of(const ClewHistory *history, ClewField field, guint32 row) {
    return clew_column_code(clew_history_column(history, field), row);
}

static gboolean is_message_end(const ClewHistory *history, guint32 row) {
    return clew_history_type(history, row) <= CLEW_READ &&
           !(history->flags[row] & CLEW_FLAG_IN_HUB) &&
           code_of(history, CLEW_FIELD_PEER, row) != CLEW_NIL_CODE;
}

static GBytes *channel_of(const ClewHistory *history, guint32 row) {
    gboolean sends = clew_history_type(history, row) == CLEW_WRITE;
    gint64 key[] = {code_of(history, sends ? CLEW_FIELD_PID : CLEW_FIELD_PEER, row),
                    code_of(history, sends ? CLEW_FIELD_PEER : CLEW_FIELD_PID, row),
                    code_of(history, CLEW_FIELD_TAG, row), code_of(history, CLEW_FIELD_COMM, row)};
    return g_bytes_new(key, sizeof key);
}

/* Where a channel lacks an end, every pairing in it may be off by one. */
static void mark_doubtful_channels(ClewOtf2Reader *reader, gboolean all_ranks) {
    const ClewHistory *history = clew_builder_peek(reader->builder);
    g_autoptr(GHashTable) channels =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (guint32 row = 0; row < history->n_rows; row++) {
        if (history->link[row] != CLEW_NONE || !is_message_end(history, row))
            continue;
        gboolean sends = clew_history_type(history, row) == CLEW_WRITE;
        if (all_ranks || clew_bits_get(sends ? reader->lacks_receives : reader->lacks_sends,
                                       (gsize)code_of(history, CLEW_FIELD_PEER, row)))
            g_hash_table_add(channels, channel_of(history, row));
    }
    for (guint32 row = 0; g_hash_table_size(channels) > 0 && row < history->n_rows; row++) {
        g_autoptr(GBytes) channel = is_message_end(history, row) ? channel_of(history, row) : NULL;
        if (channel && g_hash_table_contains(channels, channel))
            clew_builder_add_flags(reader->builder, row, CLEW_FLAG_UNCERTAIN);
    }
}

void clew_otf2_note_gaps(ClewOtf2Reader *reader) {
    mark_doubtful_channels(reader, count_unrecorded_calls(reader));
    if (clew_builder_peek(reader->builder)->n_rows == 0)
        clew_builder_add_gap(reader->builder, "the trace holds no MPI communication; processes",
                             clew_builder_count_processes(reader->builder));
}
