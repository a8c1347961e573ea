#include "formats/table/tally.h"

#include "base/text.h"

/* The word keeps spreadsheets from rounding the number, and shows that it was not cut short. */
#define UNIT " row"

static gboolean has_exported_columns(const GArray *columns) {
    for (int field = 0; field < CLEW_FIELD_ROUTINE; field++)
        if (clew_table_find_column(columns, field) == CLEW_NONE)
            return FALSE;
    return clew_table_find_column(columns, CLEW_COLUMN_ID) != CLEW_NONE;
}

void clew_tally_init(ClewRowTally *tally, const GArray *columns) {
    tally->column = clew_table_find_column(columns, CLEW_COLUMN_ROWS);
    tally->is_export = tally->column != CLEW_NONE || has_exported_columns(columns);
}

char *clew_tally_text(guint64 n_rows) {
    return g_strdup_printf("%" G_GUINT64_FORMAT UNIT "%s", n_rows, clew_plural(n_rows));
}

/* FALSE if the cell is malformed. An empty one counts 0. */
static gboolean parse_count(const char *text, guint64 *count) {
    char *rest;
    *count = g_ascii_strtoull(text, &rest, 10);
    return clew_csv_is_missing(text) || (g_ascii_isdigit(*text) && *count <= G_MAXUINT32 &&
                                         g_ascii_strncasecmp(rest, UNIT, strlen(UNIT)) == 0);
}

gboolean clew_tally_breaks_off(ClewRowTally *tally, const ClewCells *cells) {
    const ClewCsv *csv = &cells->csv;
    guint64 count;
    if (!tally->is_export || csv->next < csv->end || csv->end[-1] == '\n' || csv->end[-1] == '\r' ||
        (csv->n_cells >= cells->columns->len &&
         parse_count(clew_cells_text(cells, tally->column), &count)))
        return FALSE;
    tally->ends_in_row = g_ascii_isdigit(*clew_cells_text(cells, 0));
    return TRUE;
}

gboolean clew_tally_read(ClewRowTally *tally, const ClewCells *cells, GError **error) {
    guint64 count;
    if (!parse_count(clew_cells_text(cells, tally->column), &count))
        return clew_cells_refuse(cells, tally->column, "a count such as '12 rows'", error);
    tally->n_stated += count;
    return TRUE;
}

/* Only recordings state fates, and one without gaps has the send of each received message. */
static guint64 count_lost_sends(ClewBuilder *builder) {
    const ClewHistory *history = clew_builder_peek(builder);
    guint8 excuses = CLEW_FLAG_PENDING | CLEW_FLAG_UNCERTAIN;
    guint64 count = 0;
    for (guint32 row = 0; row < history->n_rows; row++) {
        if (history->link[row] != CLEW_NONE || clew_history_type(history, row) != CLEW_READ ||
            history->flags[row] & excuses)
            continue;
        count += clew_history_code(history, CLEW_FIELD_PEER, row) != CLEW_NIL_CODE &&
                 clew_builder_process(builder, clew_history_pid(history, row))->fate !=
                     CLEW_FATE_UNKNOWN;
    }
    return count;
}

guint64 clew_tally_count_missing(const ClewRowTally *tally, ClewBuilder *builder,
                                 gboolean has_gaps) {
    guint64 n_rows = clew_builder_peek(builder)->n_rows + tally->n_fact_rows;
    if (!tally->is_export)
        return 0;
    if (tally->column != CLEW_NONE)
        return tally->n_stated ? tally->n_stated - MIN(n_rows, tally->n_stated) : 1;
    guint64 n_lost_sends = has_gaps ? 0 : count_lost_sends(builder);
    return MAX(n_lost_sends, (guint64)tally->ends_in_row);
}
