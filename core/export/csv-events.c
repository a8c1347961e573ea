/* A history as a table of events. */
#include "export/columns.h"
#include "export/csv-cells.h"
#include "export/export.h"
#include "export/output.h"
#include "formats/facts.h"
#include "formats/table/tally.h"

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

/* The roles of the columns. Clew's own come last, and only where they have something to say. The
 * count of rows ends the line, so that a row with all its cells is whole. */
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
    return g_array_append_vals(roles, &(int){CLEW_COLUMN_ROWS}, 1);
}

typedef struct {
    ClewOutput *output;
    const ClewHistory *history;
    const GArray *roles;
    const GPtrArray *facts;
    guint64 n_rows;
    const char *tally;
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
        else if (role == CLEW_COLUMN_ROWS)
            clew_csv_add_text(out, table->n_written == 0 ? table->tally : NULL);
        else if (row == CLEW_NONE)
            clew_csv_add_text(out, NULL);
        else
            clew_csv_add_field(out, role, clew_column_of_row(table->history, role, row));
    }
    clew_csv_end_row(out);
    return clew_output_step(table->output, ++table->n_written, table->n_rows, error);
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
    guint64 n_rows = MAX(history->n_rows, facts->len);
    g_autofree char *tally = clew_tally_text(n_rows);
    Table table = {&output, history, roles, facts, n_rows, tally};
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
