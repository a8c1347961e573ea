/* A history as a table of events or of messages. */
#include "export/columns.h"
#include "export/csv-cells.h"
#include "export/export.h"
#include "export/output.h"
#include "formats/facts.h"
#include "formats/table-header.h"

static gboolean has_flag(const ClewHistory *history, guint8 flag) {
    for (ClewEvent row = 0; row < history->n_rows; row++)
        if (history->flags[row] & flag)
            return TRUE;
    return FALSE;
}

static gboolean shows_process_count(const ClewHistory *history) {
    guint32 last = history->n_procs - 1;
    return history->first[last] < history->first[last + 1];
}

/* The roles of the columns. Clew's own come last, and only where they have something to say. */
static GArray *choose_columns(const ClewHistory *history, const GPtrArray *facts) {
    GArray *roles = g_array_new(FALSE, FALSE, sizeof(int));
    g_array_append_vals(roles, (int[]){CLEW_FIELD_PID, CLEW_COLUMN_TYPE, CLEW_COLUMN_ID}, 3);
    for (int field = CLEW_FIELD_PID + 1; field < CLEW_N_FIELDS; field++)
        if (field < CLEW_FIELD_ROUTINE || clew_history_column(history, (guint)field)->length > 0)
            g_array_append_val(roles, field);
    g_array_append_vals(roles, &(int){CLEW_COLUMN_PENDING}, 1);
    for (int field = CLEW_N_FIELDS; field < (int)history->fields->len; field++)
        g_array_append_val(roles, field);
    if (has_flag(history, CLEW_FLAG_UNCERTAIN))
        g_array_append_vals(roles, &(int){CLEW_COLUMN_UNCERTAIN}, 1);
    if (history->neighbour_edges->len > 0)
        g_array_append_vals(roles, &(int){CLEW_COLUMN_NEIGHBOURS}, 1);
    if (facts->len > 1 || !shows_process_count(history))
        g_array_append_vals(roles, &(int){CLEW_COLUMN_FACTS}, 1);
    return roles;
}

typedef struct {
    ClewOutput *output;
    const ClewHistory *history;
    const GArray *roles;
    const GPtrArray *facts;
    guint64 n_written;
} Table;

/* Facts stand beside the first rows, so the table stays a plain rectangle. A `row` of CLEW_NONE
 * carries just a fact. */
static gboolean add_row(Table *table, ClewEvent row, GError **error) {
    GString *out = table->output->buffer;
    for (guint i = 0; i < table->roles->len; i++) {
        int role = g_array_index(table->roles, int, i);
        if (role == CLEW_COLUMN_FACTS && table->n_written < table->facts->len)
            clew_csv_add_text(out, table->facts->pdata[table->n_written]);
        else if (row == CLEW_NONE)
            clew_csv_add_text(out, NULL);
        else
            clew_csv_add_value(out, clew_column_of_row(table->history, role, row));
    }
    clew_csv_end_row(out);
    return clew_output_step(table->output, ++table->n_written,
                            MAX(table->history->n_rows, table->facts->len), error);
}

/* Pending calls keep their order among the started sends, which are events. */
static gboolean add_process(Table *table, guint32 pid, GError **error) {
    const ClewHistory *history = table->history;
    guint n;
    const ClewEvent *pending = clew_history_pending_of(history, pid, &n);
    guint next = 0;
    for (ClewEvent event = history->first[pid]; event < history->first[pid + 1]; event++) {
        if (history->flags[event] & CLEW_FLAG_PENDING) {
            for (; next < n && pending[next] != event; next++)
                if (!add_row(table, pending[next], error))
                    return FALSE;
            next++;
        }
        if (!add_row(table, event, error))
            return FALSE;
    }
    for (; next < n; next++)
        if (!add_row(table, pending[next], error))
            return FALSE;
    return TRUE;
}

gboolean clew_export_events(const ClewHistory *history, const char *path,
                            const ClewProgress *progress, GError **error) {
    g_auto(ClewOutput) output = {0};
    if (!clew_output_open(&output, path, progress, error))
        return FALSE;
    g_autoptr(GPtrArray) facts = clew_facts_list(history);
    g_autoptr(GArray) roles = choose_columns(history, facts);
    Table table = {&output, history, roles, facts, 0};
    for (guint i = 0; i < roles->len; i++) {
        g_autofree char *heading = clew_table_heading(history, g_array_index(roles, int, i));
        clew_csv_add_text(output.buffer, heading);
    }
    clew_csv_end_row(output.buffer);
    for (guint32 pid = 0; pid < history->n_procs; pid++)
        if (!add_process(&table, pid, error))
            return FALSE;
    while (table.n_written < facts->len)
        if (!add_row(&table, CLEW_NONE, error))
            return FALSE;
    return clew_output_commit(&output, error);
}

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

/* Either end may be CLEW_NONE. A scatter's parts differ in size, so the receiver's counts. */
static void add_message(GString *out, const ClewHistory *history, ClewEvent send, ClewEvent read) {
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
    clew_csv_add_text(out, send == CLEW_NONE   ? "no send"
                           : read == CLEW_NONE ? "no receive"
                                               : "paired");
    clew_csv_end_row(out);
}

gboolean clew_export_messages(const ClewHistory *history, const char *path,
                              const ClewProgress *progress, GError **error) {
    g_auto(ClewOutput) output = {0};
    if (!clew_output_open(&output, path, progress, error))
        return FALSE;
    g_string_append(output.buffer, "id,source,destination,tag,bytes,comm,op,send_time,send_end,"
                                   "receive_time,receive_end,send_site,receive_site,status\n");
    g_autoptr(GArray) partners = clew_ids_new();
    for (ClewEvent event = 0; event < history->n_events; event++) {
        ClewType type = clew_history_type(history, event);
        if (type == CLEW_WRITE)
            add_message(output.buffer, history, event, history->link[event]);
        else if (type == CLEW_READ && !clew_history_has_partner(history, event))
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
