/* A history as a table of messages. */
#include "export/columns.h"
#include "export/csv-cells.h"
#include "export/export.h"
#include "export/output.h"
#include "formats/table/header.h"
#include "history/details/contents.h"
#include "history/one-sided/direction.h"

static ClewValue field_of(const ClewHistory *history, ClewField field, ClewEvent row) {
    return row == CLEW_NONE ? clew_nil() : clew_history_get(history, field, row);
}

static ClewValue either_field(const ClewHistory *history, ClewField field, ClewEvent row,
                              ClewField other_field, ClewEvent other_row) {
    ClewValue value = field_of(history, field, row);
    return value.kind != CLEW_NIL ? value : field_of(history, other_field, other_row);
}

/* Rounded to nanoseconds, which keeps the noise of the sum out. */
static ClewValue end_of(const ClewHistory *history, ClewEvent row) {
    ClewValue time = field_of(history, CLEW_FIELD_TIME, row);
    ClewValue duration = field_of(history, CLEW_FIELD_DURATION, row);
    if (time.kind == CLEW_NIL || duration.kind == CLEW_NIL)
        return clew_nil();
    return clew_real(round((time.real + duration.real) * 1e9) / 1e9);
}

/* A table with the user's data has these too, as far as the history does. */
static gboolean shows(const ClewHistory *history, ClewField field) {
    return clew_history_column(history, CLEW_FIELD_DIGEST)->length > 0 &&
           clew_history_column(history, field)->length > 0;
}

/* Either end may be CLEW_NONE. A scatter's parts differ in size, so the receiver's counts. */
static void add_message(GString *out, const ClewHistory *history, ClewEvent send, ClewEvent read) {
    gboolean is_access = clew_history_type(history, MIN(send, read)) == CLEW_ONE_SIDED;
    const ClewValue cells[] = {
        clew_column_of_row(history, CLEW_COLUMN_ID, MIN(send, read)),
        either_field(history, CLEW_FIELD_PID, send, CLEW_FIELD_PEER, read),
        read == CLEW_NONE ? field_of(history, CLEW_FIELD_PEER, send)
                          : field_of(history, CLEW_FIELD_PID, read),
        either_field(history, CLEW_FIELD_TAG, send, CLEW_FIELD_TAG, read),
        either_field(history, CLEW_FIELD_BYTES, read, CLEW_FIELD_BYTES, send),
        either_field(history, CLEW_FIELD_COMM, send, CLEW_FIELD_COMM, read),
        either_field(history, CLEW_FIELD_OP, send, CLEW_FIELD_OP, read),
        field_of(history, CLEW_FIELD_TIME, send),
        end_of(history, send),
        field_of(history, CLEW_FIELD_TIME, read),
        end_of(history, read),
        field_of(history, CLEW_FIELD_SITE, send),
        field_of(history, CLEW_FIELD_SITE, read),
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cells); i++)
        clew_csv_add_value(out, cells[i]);
    clew_csv_add_text(out, is_access           ? "one-sided"
                           : send == CLEW_NONE ? "no send"
                           : read == CLEW_NONE ? "no receive"
                                               : "paired");
    for (ClewField field = CLEW_FIELD_DIGEST; field <= CLEW_FIELD_TOTAL; field++)
        if (shows(history, field))
            clew_csv_add_field(
                out, (int)field,
                field_of(history,
                         is_access && send == CLEW_NONE ? field + CLEW_N_CONTENTS_FIELDS : field,
                         read == CLEW_NONE ? send : read));
    clew_csv_end_row(out);
}

gboolean clew_export_messages(const ClewHistory *history, const char *path,
                              const ClewProgress *progress, GError **error) {
    g_auto(ClewOutput) output = {0};
    if (!clew_output_open(&output, path, progress, error))
        return FALSE;
    g_string_append(output.buffer, "id,source,destination,tag,bytes,comm,op,send_time,send_end,"
                                   "receive_time,receive_end,send_site,receive_site,status,");
    for (ClewField field = CLEW_FIELD_DIGEST; field <= CLEW_FIELD_TOTAL; field++)
        if (shows(history, field))
            clew_csv_add_text(output.buffer, clew_field_name(field));
    clew_csv_end_row(output.buffer);
    g_autoptr(GArray) partners = clew_ids_new();
    for (ClewEvent event = 0; event < history->n_events; event++) {
        ClewType type = clew_history_type(history, event);
        ClewDirection direction =
            type == CLEW_ONE_SIDED ? clew_history_direction(history, event) : CLEW_NO_DATA;
        if (type == CLEW_WRITE || direction == CLEW_OUTWARD)
            add_message(output.buffer, history, event, history->link[event]);
        else if ((type == CLEW_READ && !clew_history_has_partner(history, event)) ||
                 direction == CLEW_INWARD)
            add_message(output.buffer, history, CLEW_NONE, event);
        g_array_set_size(partners, 0);
        if (type == CLEW_MULTICAST)
            clew_history_add_partners(history, event, partners);
        for (guint i = 0; i < partners->len; i++)
            add_message(output.buffer, history, event, clew_ids_get(partners, i));
        if (!clew_output_step(&output, event, history->n_events, error))
            return FALSE;
    }
    return clew_output_commit(&output, error);
}
