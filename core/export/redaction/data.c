#include "export/redaction/data.h"

#include "history/details/contents.h"

/* In a dynamic window, a displacement is an address. */
static gboolean is_data(const ClewHistory *history, guint field) {
    const ClewAnnotations *all = &history->annotations;
    if (field != CLEW_FIELD_OFFSET)
        return clew_field_is_user_data(field);
    CLEW_FOREACH_ANNOTATION (window, all, CLEW_ANNOTATION_WINDOW)
        if (clew_annotation_value(all, window, 2) & CLEW_WINDOW_DYNAMIC)
            return TRUE;
    return FALSE;
}

gboolean clew_history_has_data(const ClewHistory *history) {
    for (guint field = 0; field < CLEW_N_FIELDS; field++)
        if (is_data(history, field) && clew_history_column(history, field)->length > 0)
            return TRUE;
    return FALSE;
}

GArray *clew_fields_without_data(const ClewHistory *history) {
    GArray *fields = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(ClewFieldColumn)),
                                         history->fields->data, history->fields->len);
    for (guint field = 0; field < CLEW_N_FIELDS; field++)
        if (is_data(history, field))
            g_array_index(fields, ClewFieldColumn, field).column = (ClewColumn){0};
    return fields;
}

/* Through the statements that a formula uses. `open` are those still to be read. */
typedef struct {
    const ClewSheet *sheet;
    GHashTable *seen;
    GPtrArray *open;
} Search;

static void add_statement(const Search *search, gconstpointer statement) {
    if (g_hash_table_add(search->seen, (gpointer)statement))
        g_ptr_array_add(search->open, (gpointer)statement);
}

static const ClewHistory *add_formulas(const Search *search, ClewQuark name) {
    const ClewHistory *history = NULL;
    for (guint i = 0; i < search->sheet->formulas->len; i++) {
        const ClewFormula *formula = search->sheet->formulas->pdata[i];
        history = formula->tree->history;
        if (formula->name == name)
            add_statement(search, formula->statement);
    }
    return history;
}

static gboolean reads_data(const Search *search, const ClewHistory *history, const ClewExpr *expr) {
    if (expr->kind == CLEW_EXPR_USER_CALL)
        add_statement(search, expr->target);
    if (expr->kind == CLEW_EXPR_ATTRIBUTE && expr->is_computed)
        add_formulas(search, expr->name.text);
    if (expr->kind == CLEW_EXPR_ATTRIBUTE && history && is_data(history, expr->index) &&
        clew_history_column(history, expr->index)->length > 0)
        return TRUE;
    for (guint i = 0; i < expr->n_args; i++)
        if (reads_data(search, history, expr->args[i]))
            return TRUE;
    return FALSE;
}

gboolean clew_is_computed_from_data(const ClewSheet *sheet, ClewQuark name) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    Search search = {sheet, seen, open};
    const ClewHistory *history = add_formulas(&search, name);
    while (open->len > 0) {
        const ClewStatement *statement = g_ptr_array_steal_index(open, open->len - 1);
        if (reads_data(&search, history, statement->expr))
            return TRUE;
    }
    return FALSE;
}

gboolean clew_stream_has_data(const ClewRecords *records) {
    g_auto(ClewByteArray) piece = {0};
    for (ClewStreamCursor cursor = {0};
         records->header.version &&
         clew_stream_file_read(records->file, &cursor, &piece) == CLEW_PIECE_READ;
         piece.size = 0) {
        ClewBytes rest = clew_byte_array_bytes(&piece);
        ClewBytes body;
        for (ClewRecord type; (type = clew_bytes_record(&rest, &body));)
            if (type == CLEW_RECORD_DATA)
                return TRUE;
    }
    return FALSE;
}
