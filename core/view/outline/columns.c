#include "view/outline/columns.h"

#include "view/outline/cells.h"

/* Of more rows than this, as many at the top and as many from all over are looked at. */
enum { SAMPLES = 300 };

/* Letters differ in width, so several long texts are kept for the window to measure. */
enum { N_LONGEST = 6, N_PARTS = 3, CHARACTERS_AN_INDENT = 2 };

static gboolean is_summed_already(const ClewOutline *outline, const ClewTableColumn *field) {
    for (guint i = 0; i < outline->rules->len; i++) {
        const ClewTotalRule *rule = &g_array_index(outline->rules, ClewTotalRule, i);
        if (!clew_ids_contain(outline->hidden, rule->column->name) &&
            clew_total_rule_sums(rule, field))
            return TRUE;
    }
    return FALSE;
}

/* Groups are for their totals, and their headings have their keys. */
static gboolean is_wanted(const ClewOutline *outline, const ClewTotalRule *rule) {
    const ClewTableColumn *column = rule->column;
    const ClewQuark *keys = outline->grouping.keys;
    if (clew_ids_contain(outline->hidden, column->name))
        return FALSE;
    if (clew_ids_contain(outline->shown, column->name) || column->name == outline->sorted_by ||
        clew_table_column_is_computed(column))
        return TRUE;
    if ((column->name == keys[0] || column->name == keys[1]) &&
        (rule->kind == CLEW_TOTAL_COMMON || (column->classes && !column->classes->numeric)))
        return FALSE;
    guint field = column->field;
    if (field == CLEW_FIELD_BYTES || field == CLEW_FIELD_WAIT || field == CLEW_FIELD_DURATION)
        return keys[0] && !is_summed_already(outline, column);
    return column->stored || field >= CLEW_N_FIELDS || field == CLEW_FIELD_PID ||
           field == CLEW_FIELD_PEER || field == CLEW_FIELD_TAG || field == CLEW_FIELD_SITE ||
           field == CLEW_FIELD_OFFSET;
}

GPtrArray *clew_outline_list_wanted(const ClewOutline *outline) {
    GPtrArray *wanted = g_ptr_array_new();
    for (guint i = 0; i < outline->rules->len; i++)
        if (is_wanted(outline, &g_array_index(outline->rules, ClewTotalRule, i)))
            g_ptr_array_add(wanted, &g_array_index(outline->rules, ClewTotalRule, i));
    return wanted;
}

/* A proc's label has its rank. A closed row shows the classes below it. */
static gboolean says_something(const ClewOutline *outline, const ClewTableColumn *column,
                               guint32 row) {
    const ClewTree *tree = outline->table->tree;
    gboolean is_node = !clew_outline_group_at(outline, row);
    if (is_node && !column->holders && column->field == CLEW_FIELD_PID &&
        clew_tree_role(tree, row) == CLEW_ROLE_PROC)
        return FALSE;
    if (is_node && column->holders && clew_id_set_next(column->holders, row) < tree->end[row])
        return TRUE;
    return clew_outline_value(outline, row, column->name).kind != CLEW_NIL;
}

/* Returns a row that makes the column worth its room, or CLEW_NONE. */
static guint32 find_filled(const ClewOutline *outline, const ClewTableColumn *column) {
    for (guint i = 0; i < outline->rows->len; i++)
        if (says_something(outline, column, clew_ids_get(outline->rows, i)))
            return clew_ids_get(outline->rows, i);
    return CLEW_NONE;
}

static GArray *sample_rows(const GArray *rows) {
    GArray *samples = clew_ids_new();
    g_array_append_vals(samples, rows->data, MIN(rows->len, SAMPLES));
    guint64 n_left = rows->len - samples->len;
    for (guint64 i = 1, n = MIN(n_left, SAMPLES); i <= n; i++)
        clew_ids_add(samples, clew_ids_get(rows, SAMPLES - 1 + n_left * i / n));
    return samples;
}

typedef struct {
    gsize length;
    guint32 row;
} Longest;

/* They are in descending order. */
static void offer(Longest *longest, guint n, gsize length, guint32 row) {
    Longest next = {length, row};
    for (guint i = 0; i < n; i++) {
        if (next.length == longest[i].length && i + 1 == n)
            return;
        if (next.length > longest[i].length) {
            Longest moved = longest[i];
            longest[i] = next;
            next = moved;
        }
    }
}

static void offer_label(const ClewOutline *outline, guint32 row, Longest *longest) {
    g_autofree char *label = clew_outline_label(outline, row);
    g_autofree char *note = clew_outline_note(outline, row, FALSE);
    gsize length = strlen(label) + (gsize)CHARACTERS_AN_INDENT * clew_outline_depth(outline, row);
    offer(longest, N_LONGEST, length + (note ? strlen(note) : 0), row);
    offer(&longest[N_LONGEST], N_PARTS, length, row);
}

static void offer_cell(const ClewOutline *outline, guint32 row, ClewQuark column,
                       Longest *longest) {
    g_autofree char *text = clew_outline_cell(outline, row, column);
    gsize point;
    gsize unit;
    offer(longest, N_LONGEST, strlen(text), row);
    if (!clew_cell_split(text, &point, &unit))
        return;
    offer(&longest[N_LONGEST], 1, point, row);
    offer(&longest[N_LONGEST + 1], 1, unit - point, row);
    offer(&longest[N_LONGEST + 2], 1, strlen(text + unit), row);
}

static void add_column(GArray *columns, const ClewOutline *outline, ClewQuark name,
                       const GArray *samples, guint32 filled) {
    Longest longest[N_LONGEST + N_PARTS] = {0};
    for (guint i = 0; i < samples->len; i++) {
        if (name)
            offer_cell(outline, clew_ids_get(samples, i), name, longest);
        else
            offer_label(outline, clew_ids_get(samples, i), longest);
    }
    ClewOutlineColumn column = {name, clew_ids_new()};
    clew_ids_add(column.widest, filled == CLEW_NONE ? 0 : filled);
    for (gsize i = 0; i < G_N_ELEMENTS(longest); i++)
        clew_ids_add(column.widest, longest[i].row);
    clew_ids_sort_unique(column.widest);
    g_array_append_val(columns, column);
}

static void clear_column(gpointer data) {
    g_array_unref(((ClewOutlineColumn *)data)->widest);
}

GArray *clew_outline_choose_columns(const ClewOutline *outline) {
    g_autoptr(GArray) samples = sample_rows(outline->rows);
    g_autoptr(GPtrArray) wanted = clew_outline_list_wanted(outline);
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(ClewOutlineColumn));
    g_array_set_clear_func(columns, clear_column);
    add_column(columns, outline, 0, samples, clew_outline_row_for(outline, outline->selected));
    if (outline->pivot)
        add_column(columns, outline, clew_count_column(), samples, 0);
    for (guint i = 0; i < wanted->len; i++) {
        const ClewTableColumn *column = ((const ClewTotalRule *)wanted->pdata[i])->column;
        guint32 filled = find_filled(outline, column);
        if (filled != CLEW_NONE || column->name == outline->sorted_by ||
            clew_ids_contain(outline->shown, column->name))
            add_column(columns, outline, column->name, samples, filled);
    }
    return columns;
}
