#include "view/table.h"

#include "history/details/contents.h"
#include "tree/node.h"

enum { LONGEST_CELL = 60, SAMPLES = 64, MOST_RARITIES = 256, MOST_CLASSES_WITH_RARITIES = 64 };

static void clear_column(gpointer data) {
    ClewTableColumn *column = data;
    g_ptr_array_unref(column->formulas);
    g_clear_pointer(&column->classes, clew_classes_unref);
    g_clear_pointer(&column->rarities, g_array_unref);
    g_clear_pointer(&column->holders, clew_id_set_unref);
}

static gboolean have_same_formulas(const ClewTableColumn *a, const ClewTableColumn *b) {
    gboolean same = a->formulas->len == b->formulas->len;
    for (guint i = 0; same && i < a->formulas->len; i++)
        same = a->formulas->pdata[i] == b->formulas->pdata[i];
    return same;
}

/* The first few nodes of each class or stretch of a gradient, which are all that a rare one has. */
static GArray *list_rarities(const ClewTable *table, const ClewTableColumn *column) {
    guint counts[MOST_CLASSES_WITH_RARITIES] = {0};
    gboolean is_gradient = clew_classes_use_gradient(column->classes);
    guint width = is_gradient ? CLEW_SHADES_IN_STRETCH : 1;
    guint n_classes = is_gradient ? CLEW_N_GRADIENT_SHADES / width : column->classes->values->len;
    GArray *nodes = clew_ids_new();
    if (n_classes > G_N_ELEMENTS(counts))
        return nodes;
    CLEW_FOREACH_NODE (node, column->holders) {
        guint32 class = clew_table_shade(table, column, node) / width;
        if (class < n_classes && counts[class]++ < MOST_RARITIES / n_classes)
            clew_ids_add(nodes, node);
    }
    return nodes;
}

static void add_classed(ClewTable *table, ClewQuark name, const ClewTable *earlier) {
    const ClewTree *tree = table->tree;
    ClewTableColumn column = {name, clew_sheet_find(table->sheet, tree, name),
                              clew_stored_find(tree->stored, name), CLEW_NONE,
                              clew_sheet_unit(table->sheet, tree, name)};
    const ClewTableColumn *old =
        earlier && earlier->tree == tree ? clew_table_find(earlier, name) : NULL;
    if (old && old->classes && have_same_formulas(old, &column)) {
        column.holders = clew_id_set_ref(old->holders);
        column.classes = clew_classes_ref(old->classes);
        column.rarities = g_array_ref(old->rarities);
        column.scale = old->scale;
    } else {
        column.holders = clew_sheet_find_holders(table->sheet, tree, name);
        column.classes = clew_classes_new();
        column.scale = clew_plot_survey(column.classes, table->sheet, tree, name);
        g_free(clew_classes_sort(column.classes));
        column.rarities = list_rarities(table, &column);
    }
    g_array_append_val(table->columns, column);
}

static void add_fields(ClewTable *table) {
    const GArray *fields = table->tree->history->fields;
    for (guint field = 0; field < fields->len; field++) {
        const ClewFieldColumn *source = &g_array_index(fields, ClewFieldColumn, field);
        ClewQuark name = field < CLEW_N_FIELDS ? clew_intern(clew_field_name(field)) : source->name;
        gboolean is_absent = table->tree->stored
                                 ? field != CLEW_FIELD_PID
                                 : source->column.length == 0 && field != CLEW_FIELD_POSTED;
        gboolean gives_way = clew_field_gives_way(field) &&
                             clew_history_find_user_field(table->tree->history, name) != CLEW_NONE;
        if (is_absent || gives_way || clew_table_find(table, name))
            continue;
        ClewTableColumn column = {name, g_ptr_array_new(), .field = field,
                                  .unit = clew_field_unit(field)};
        g_array_append_val(table->columns, column);
    }
}

/* Naming a node needs an index that takes a pass over the tree, which the window cannot wait for.
 */
static void prepare_indexes(const ClewTree *tree) {
    clew_tree_leaves(tree);
    for (guint i = 0; !tree->stored && i < tree->kinds->len; i++)
        if (g_array_index(tree->kinds, ClewNodeKind, i).name)
            clew_tree_named(tree, g_array_index(tree->kinds, ClewNodeKind, i).name);
    for (ClewType type = 0; type < CLEW_N_TYPES; type++)
        clew_tree_named(tree, clew_type_name(type));
    if (tree->history->n_events > 0)
        clew_tree_leaf_of(tree, 0);
}

ClewTable *clew_table_new(const ClewMatch *match, const ClewSheet *sheet,
                          const ClewTable *earlier) {
    ClewTable *table = g_atomic_rc_box_new0(ClewTable);
    table->match = clew_match_ref(match);
    table->tree = match->tree;
    table->sheet = clew_sheet_ref(sheet);
    table->columns = g_array_new(FALSE, FALSE, sizeof(ClewTableColumn));
    g_array_set_clear_func(table->columns, clear_column);
    for (guint i = 0; i < sheet->formulas->len; i++) {
        const ClewFormula *formula = sheet->formulas->pdata[i];
        if (formula->tree == table->tree && !clew_table_find(table, formula->name))
            add_classed(table, formula->name, earlier);
    }
    const ClewStoredTree *stored = table->tree->stored;
    for (guint i = 0; stored && i < stored->attributes->len; i++) {
        ClewQuark name = ((const ClewStoredAttribute *)stored->attributes->pdata[i])->name;
        if (!clew_table_find(table, name) && !g_str_equal(clew_quark_text(name), "pid"))
            add_classed(table, name, earlier);
    }
    add_fields(table);
    prepare_indexes(table->tree);
    return table;
}

ClewTable *clew_table_ref(const ClewTable *table) {
    return g_atomic_rc_box_acquire((ClewTable *)table);
}

static void clear_table(gpointer data) {
    ClewTable *table = data;
    g_array_unref(table->columns);
    clew_sheet_unref(table->sheet);
    clew_match_unref(table->match);
}

void clew_table_unref(ClewTable *table) {
    g_atomic_rc_box_release_full(table, clear_table);
}

const ClewTableColumn *clew_table_find(const ClewTable *table, ClewQuark name) {
    for (guint i = 0; i < table->columns->len; i++)
        if (clew_table_column(table, i)->name == name)
            return clew_table_column(table, i);
    return NULL;
}

const ClewFormula *clew_table_formula(const ClewTableColumn *column, guint32 node) {
    for (guint i = 0; i < column->formulas->len; i++)
        if (clew_id_set_has(((const ClewFormula *)column->formulas->pdata[i])->anchors, node))
            return column->formulas->pdata[i];
    return NULL;
}

ClewValue clew_table_get(const ClewTable *table, const ClewTableColumn *column, guint32 node) {
    const ClewTree *tree = table->tree;
    if (column->classes) {
        const ClewFormula *formula = clew_table_formula(column, node);
        if (formula)
            return clew_formula_get(formula, node);
        return column->stored ? clew_stored_get(tree->stored, column->stored, node) : clew_nil();
    }
    if (column->field == CLEW_FIELD_PID) {
        guint32 pid = clew_tree_pid(tree, node);
        return pid == CLEW_NONE ? clew_nil() : clew_int(pid);
    }
    if (!clew_tree_is_leaf(tree, node))
        return clew_nil();
    if (column->field == CLEW_FIELD_POSTED)
        return clew_int(clew_history_posted(tree->history, tree->subject[node]));
    return clew_history_get(tree->history, column->field, tree->subject[node]);
}

guint32 clew_table_holder(const ClewTable *table, const ClewTableColumn *column, guint32 node) {
    guint32 holder = column->holders ? node : CLEW_NONE;
    while (holder != CLEW_NONE && !clew_table_formula(column, holder))
        holder = table->tree->parent[holder];
    return holder == CLEW_NONE && column->stored
               ? clew_stored_holder(table->tree->stored, column->stored, node)
               : holder;
}

guint32 clew_table_shade(const ClewTable *table, const ClewTableColumn *column, guint32 node) {
    ClewValue value = column && column->classes ? clew_table_get(table, column, node) : clew_nil();
    if (value.kind == CLEW_NIL)
        return CLEW_NONE;
    return clew_class_shade(column->classes, clew_classes_find(column->classes, value),
                            &column->scale);
}

GArray *clew_table_shades_below(const ClewTable *table, const ClewTableColumn *column,
                                guint32 node) {
    GArray *classes = clew_ids_new();
    guint32 end = table->tree->end[node];
    guint32 first = clew_id_set_rank(column->holders, node + 1);
    guint64 count = clew_id_set_rank(column->holders, end) - first;
    for (guint64 k = 0, n = MIN(count, SAMPLES); k < n; k++) {
        guint32 below = clew_id_set_nth(column->holders, first + (guint32)(count * k / n));
        clew_ids_add(classes, clew_table_shade(table, column, below));
    }
    for (guint i = 0; classes->len >= SAMPLES && i < column->rarities->len; i++) {
        guint32 rarity = clew_ids_get(column->rarities, i);
        guint32 class =
            rarity > node && rarity < end ? clew_table_shade(table, column, rarity) : CLEW_NONE;
        if (class != CLEW_NONE && !clew_ids_contain(classes, class))
            clew_ids_add(classes, class);
    }
    g_array_sort(classes, clew_compare_ids);
    while (classes->len > 0 && clew_ids_get(classes, classes->len - 1) == CLEW_NONE)
        g_array_set_size(classes, classes->len - 1);
    return classes;
}

gboolean clew_table_offends(const ClewTable *table, guint32 node) {
    const GArray *offences = table->match->offences;
    for (guint i = 0; offences && i < offences->len; i++) {
        const ClewOffence *offence = &g_array_index(offences, ClewOffence, i);
        if (offence->first == node || offence->second == node)
            return TRUE;
    }
    return FALSE;
}

char *clew_cell_text(ClewValue value, ClewUnit unit) {
    return value.kind == CLEW_NIL ? g_strdup("") : clew_value_label(value, unit, LONGEST_CELL);
}
