#include "view/outline/cells.h"

#include "tree/label.h"
#include "tree/node.h"

ClewQuark clew_count_column(void) {
    static gsize name;
    if (g_once_init_enter(&name))
        g_once_init_leave(&name, clew_intern("(count)"));
    return (ClewQuark)name;
}

const char *clew_column_title(const ClewTable *table, ClewQuark column) {
    if (!column || column == clew_count_column())
        return column ? "Count" : "Node";
    const char *name = clew_quark_text(column);
    const ClewStoredAttribute *stored = clew_stored_find(table->tree->stored, column);
    if (*name == '`' && stored)
        return clew_quark_text(stored->spelled);
    return g_str_equal(name, "pid") && !clew_table_find(table, clew_quark_find("rank")) ? "rank"
                                                                                        : name;
}

const ClewTotalRule *clew_outline_rule(const ClewOutline *outline, ClewQuark column) {
    const ClewTableColumn *found = clew_table_find(outline->table, column);
    return found ? &g_array_index(outline->rules, ClewTotalRule,
                                  found - clew_table_column(outline->table, 0))
                 : NULL;
}

static char *label_group(const ClewOutline *outline, const ClewGroup *group) {
    const ClewTableColumn *column = outline->pivot->keys[group->depth - 1];
    const char *title = clew_column_title(outline->table, column->name);
    if (group->key.kind == CLEW_NIL)
        return g_strconcat(group->is_rest ? "any other " : "no ", title, NULL);
    g_autofree char *key = clew_cell_text(group->key, column->unit);
    if (clew_table_column_is_computed(column))
        return g_strconcat(title, " = ", key, NULL);
    return group->key.kind == CLEW_STRING ? g_steal_pointer(&key)
                                          : g_strconcat(title, " ", key, NULL);
}

/* Whether the row stands apart from its parent's, and so has to say where it is from. */
static gboolean is_gathered(const ClewOutline *outline, guint32 row) {
    return outline->pivot &&
           (clew_id_set_has(outline->pivot->members, row) || clew_outline_leaves_out(outline, row));
}

/* The p-chain or iteration that a node lies in, or 0. */
static guint32 find_step(const ClewTree *tree, guint32 node) {
    while (node != 0 && clew_tree_role(tree, node) > CLEW_ROLE_PCHAIN)
        node = tree->parent[node];
    return node;
}

static gboolean has_rank_above(const ClewOutline *outline, guint32 row) {
    const ClewPivot *pivot = outline->pivot;
    for (guint i = 0; i < pivot->n_keys; i++)
        if (pivot->keys[i]->name == clew_quark_find("pid"))
            return clew_id_set_has(pivot->members, row);
    return FALSE;
}

char *clew_outline_label(const ClewOutline *outline, guint32 row) {
    const ClewTree *tree = outline->table->tree;
    if (clew_row_is_heading(row))
        return label_group(outline, clew_outline_group_at(outline, row));
    g_autofree char *own = clew_node_label(tree, row);
    guint32 step = is_gathered(outline, row) ? find_step(tree, row) : 0;
    if (step == 0 && is_gathered(outline, row) && !has_rank_above(outline, row))
        step = clew_tree_branch(tree, 0, row);
    if (step == 0 || step == row)
        return g_steal_pointer(&own);
    g_autofree char *from = clew_node_label(tree, step);
    if (clew_tree_role(tree, row) == CLEW_ROLE_PROC && has_rank_above(outline, row))
        return g_steal_pointer(&from);
    return g_strconcat(from, " › ", own, NULL);
}

/* The nearest node above its step that has a name of the user's, or a routine's caller. */
static char *note_origin(const ClewTree *tree, guint32 node) {
    guint32 above = tree->parent[tree->stored ? node : MAX(find_step(tree, node), 1)];
    while (above != 0 && clew_node_is_bracket(tree, above))
        above = tree->parent[above];
    if (above == 0 || (tree->stored && clew_tree_role(tree, above) != CLEW_ROLE_CHAIN))
        return NULL;
    g_autofree char *label = clew_node_label(tree, above);
    return g_strconcat("in ", label, NULL);
}

char *clew_outline_note(const ClewOutline *outline, guint32 row, gboolean is_brief) {
    const ClewTree *tree = outline->table->tree;
    if (row == 0 || clew_row_is_heading(row))
        return NULL;
    if (clew_outline_leaves_out(outline, row))
        return g_strdup(outline->pivot ? "in no group" : "outside the filter");
    gboolean is_member = is_gathered(outline, row);
    char *origin = is_member ? note_origin(tree, row) : NULL;
    if (origin)
        return origin;
    ClewStackFrame frame = clew_places_get(outline->places, row);
    if (!frame.place ||
        (!is_member && tree->parent[row] != 0 &&
         frame.place == clew_places_get(outline->places, tree->parent[row]).place) ||
        (clew_tree_is_leaf(tree, row) &&
         frame.place == clew_history_quark(tree->history, CLEW_FIELD_SITE, tree->subject[row])))
        return NULL;
    return clew_place_text(frame, is_brief);
}

ClewValue clew_outline_value(const ClewOutline *outline, guint32 row, ClewQuark column) {
    const ClewGroup *group = clew_outline_group_at(outline, row);
    const ClewTotalRule *rule = clew_outline_rule(outline, column);
    if (!rule)
        return group && column == clew_count_column() ? clew_int(group->count) : clew_nil();
    guint index;
    gboolean is_totalled = outline->pivot && g_ptr_array_find(outline->pivot->rules, rule, &index);
    if (group)
        return is_totalled ? group->totals[index].value : clew_nil();
    return is_totalled && clew_id_set_has(outline->pivot->members, row)
               ? clew_pivot_get(outline->pivot, index, row)
               : clew_total_rule_get(rule, row);
}

char *clew_outline_cell(const ClewOutline *outline, guint32 row, ClewQuark column) {
    const ClewTotalRule *rule = clew_outline_rule(outline, column);
    ClewValue value = clew_outline_value(outline, row, column);
    g_autofree char *text = clew_cell_text(value, rule ? rule->column->unit : CLEW_UNIT_NONE);
    if (!rule || rule->kind < CLEW_TOTAL_MAX || !clew_value_is_number(value) ||
        !clew_outline_group_at(outline, row))
        return g_steal_pointer(&text);
    return g_strconcat(rule->kind == CLEW_TOTAL_MAX ? "max " : "min ", text, NULL);
}

gboolean clew_cell_split(const char *text, gsize *point, gsize *unit) {
    gsize start = strcspn(text, "-0123456789");
    *point = start + clew_quantity_whole_length(text + start);
    *unit = *point + strspn(text + *point, ".0123456789");
    return *point > start;
}

double clew_outline_share(const ClewOutline *outline, guint32 row, ClewQuark column) {
    const ClewTotalRule *rule = clew_outline_rule(outline, column);
    ClewValue value = clew_outline_value(outline, row, column);
    guint index;
    if (!clew_row_is_heading(row) || !rule || !clew_value_is_number(value) ||
        (rule->kind != CLEW_TOTAL_SUM && rule->kind != CLEW_TOTAL_MAX) ||
        !g_ptr_array_find(outline->pivot->rules, rule, &index) ||
        outline->pivot->largest[index] <= 0)
        return 0;
    return CLAMP(clew_value_to_real(value) / outline->pivot->largest[index], 0, 1);
}

char *clew_outline_text(const ClewOutline *outline, const GArray *rows) {
    const ClewOutlineColumn *columns = (const ClewOutlineColumn *)outline->columns->data;
    GString *text = g_string_new("node");
    for (guint i = 1; i < outline->columns->len; i++)
        g_string_append_printf(text, "\t%s", clew_column_title(outline->table, columns[i].name));
    for (guint i = 0; i < rows->len; i++) {
        guint32 row = clew_ids_get(rows, i);
        g_autofree char *label = clew_outline_label(outline, row);
        g_string_append(g_string_append_c(text, '\n'), label);
        for (guint j = 1; j < outline->columns->len; j++) {
            ClewValue value = clew_outline_value(outline, row, columns[j].name);
            g_string_append_c(text, '\t');
            if (value.kind != CLEW_NIL)
                clew_value_append(text, value);
        }
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
