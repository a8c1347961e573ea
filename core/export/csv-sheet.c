/* A match's sheet as a table: the nodes in depth-first order, and a column for each attribute. */
#include "export/csv-cells.h"
#include "export/export.h"
#include "export/output.h"
#include "export/redaction/data.h"
#include "export/redaction/history.h"
#include "history/details/contents.h"
#include "sheet/builtins.h"
#include "tree/node.h"

typedef struct {
    ClewQuark name;
    ClewAttributeFunc builtin; /* or NULL */
    guint field;
    GPtrArray *formulas;
    const ClewStoredAttribute *stored; /* or NULL */
} Column;

static void clear_column(gpointer column) {
    g_ptr_array_unref(((Column *)column)->formulas);
}

static void add_column(GArray *columns, const ClewSheet *sheet, const ClewTree *tree,
                       Column column) {
    for (guint i = 0; i < columns->len; i++)
        if (g_array_index(columns, Column, i).name == column.name)
            return;
    column.formulas = clew_sheet_find(sheet, tree, column.name);
    column.stored = clew_stored_find(tree->stored, column.name);
    g_array_append_val(columns, column);
}

/* Fields that the history does not have are left out. */
static void add_event_columns(GArray *columns, const ClewSheet *sheet, const ClewTree *tree,
                              ClewPrivacy privacy) {
    const ClewHistory *history = tree->history;
    for (const ClewBuiltin *builtin = clew_attributes; builtin->name; builtin++) {
        guint field = (guint)builtin->variant;
        guint needed = field == CLEW_FIELD_DURATION ? CLEW_FIELD_TIME : field;
        if (clew_field_is_contents(field) &&
            ((clew_field_is_user_data(field) && !(privacy & CLEW_WITH_DATA)) ||
             clew_history_find_user_field(history, clew_intern(builtin->name)) != CLEW_NONE))
            continue;
        if (builtin->variant < 0 || clew_history_column(history, field)->length > 0 ||
            clew_history_column(history, needed)->length > 0)
            add_column(columns, sheet, tree,
                       (Column){clew_intern(builtin->name), builtin->attribute, field});
    }
    for (guint field = CLEW_N_FIELDS; field < history->fields->len; field++)
        add_column(columns, sheet, tree,
                   (Column){g_array_index(history->fields, ClewFieldColumn, field).name,
                            clew_leaf_field, field});
}

static void add_stored_columns(GArray *columns, const ClewSheet *sheet, const ClewTree *tree) {
    static const char *const names[] = {"name", "index", "pid"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        add_column(columns, sheet, tree,
                   (Column){clew_intern(names[i]), clew_builtin_find(names[i])->attribute});
    for (guint i = 0; i < tree->stored->attributes->len; i++) {
        const ClewStoredAttribute *attribute = tree->stored->attributes->pdata[i];
        add_column(columns, sheet, tree, (Column){.name = attribute->name});
    }
}

static GArray *choose_columns(const ClewSheet *sheet, const ClewTree *tree, ClewPrivacy privacy) {
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(Column));
    g_array_set_clear_func(columns, clear_column);
    if (tree->stored)
        add_stored_columns(columns, sheet, tree);
    else
        add_event_columns(columns, sheet, tree, privacy);
    for (guint i = 0; i < sheet->formulas->len; i++) {
        const ClewFormula *formula = sheet->formulas->pdata[i];
        if (formula->tree == tree)
            add_column(columns, sheet, tree, (Column){.name = formula->name});
    }
    for (guint i = columns->len; !(privacy & CLEW_WITH_DATA) && i-- > 0;)
        if (g_array_index(columns, Column, i).formulas->len > 0 &&
            clew_is_computed_from_data(sheet, g_array_index(columns, Column, i).name))
            g_array_remove_index(columns, i);
    return columns;
}

char *clew_export_list_withheld(const ClewSheet *sheet, const ClewTree *tree) {
    g_autoptr(GArray) columns = choose_columns(sheet, tree, CLEW_WITH_DATA);
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = &g_array_index(columns, Column, i);
        if (column->formulas->len > 0 && clew_is_computed_from_data(sheet, column->name))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "",
                                   clew_quark_text(column->name));
    }
    return g_string_free(names, names->len == 0);
}

/* A computed value stands only on its own node, so that a column can be summed. */
static ClewValue cell_of(const Column *column, const ClewTree *tree, guint32 node) {
    for (guint i = 0; i < column->formulas->len; i++) {
        const ClewFormula *formula = column->formulas->pdata[i];
        if (clew_id_set_has(formula->anchors, node))
            return clew_formula_get(formula, node);
    }
    ClewValue value = clew_stored_get(tree->stored, column->stored, node);
    if (column->builtin)
        column->builtin(tree->history, clew_node(tree, node), column->field, &value);
    return value;
}

/* Formulas were computed on the history itself, so their values are redacted one by one. */
static ClewValue redact_cell(ClewRedactor *redactor, const Column *column, ClewValue value,
                             ClewArena *arena) {
    if (clew_value_has_items(value)) {
        ClewValue *items = clew_arena_new(arena, ClewValue, value.count);
        for (guint32 i = 0; i < value.count; i++)
            items[i] = redact_cell(redactor, column, value.items[i], arena);
        value.items = items;
        return value;
    }
    if (column->formulas->len > 0)
        return clew_redact_value(redactor, value);
    return clew_redact_field(redactor, column->builtin == clew_leaf_field ? column->field : 0,
                             value);
}

static void add_cell(GString *out, ClewRedactor *redactor, const Column *column, ClewValue value) {
    ClewArena arena = {0};
    clew_csv_add_field(out, column->formulas->len ? -1 : (int)column->field,
                       redactor ? redact_cell(redactor, column, value, &arena) : value);
    clew_arena_clear(&arena);
}

gboolean clew_export_sheet(const ClewSheet *sheet, const ClewTree *tree, ClewPrivacy privacy,
                           const char *path, const ClewProgress *progress, GError **error) {
    g_auto(ClewOutput) output = {0};
    if (!clew_output_open(&output, path, progress, error))
        return FALSE;
    GString *out = output.buffer;
    g_autoptr(GArray) columns = choose_columns(sheet, tree, privacy);
    g_autoptr(ClewRedactor) redactor =
        privacy & CLEW_WITH_COMMAND ? NULL : clew_redactor_new(tree->history);
    g_autoptr(GString) node_path = g_string_new(NULL);
    clew_csv_add_text(out, "path");
    for (guint i = 0; i < columns->len; i++)
        clew_csv_add_text(out, clew_quark_text(g_array_index(columns, Column, i).name));
    clew_csv_end_row(out);
    for (guint32 node = 0; node < tree->n_nodes; node++) {
        clew_node_append_path(g_string_truncate(node_path, 0), tree, node);
        /* Only the nodes of a stored tree have names from the program. */
        g_autofree char *redacted =
            redactor && tree->stored ? clew_redact_paths(node_path->str) : NULL;
        clew_csv_add_text(out, redacted ? redacted : node_path->str);
        for (guint i = 0; i < columns->len; i++) {
            const Column *column = &g_array_index(columns, Column, i);
            add_cell(out, redactor, column, cell_of(column, tree, node));
        }
        clew_csv_end_row(out);
        if (!clew_output_step(&output, node, tree->n_nodes, error))
            return FALSE;
    }
    return clew_output_commit(&output, error);
}
