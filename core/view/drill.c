#include "view/drill.h"

#include "sheet/builtins.h"
#include "tree/node.h"

#include <string.h>

/* The nodes that a node opens into. */
typedef struct {
    guint32 scope;
    const char *each; /* their name, or "child" */
    guint32 first;    /* of them, or CLEW_NONE if there are none */
} Level;

/* What a formula reads, also through its functions. */
typedef struct {
    GPtrArray *columns; /* the ClewExpr of each computed or stored attribute */
    GPtrArray *fields;  /* and of each of the events' own */
    GPtrArray *functions;
    gboolean looks_around; /* so it would mean something else on the nodes below */
} Reads;

typedef struct {
    const ClewTable *table;
    const ClewTree *tree;
    guint32 node;
    GString *out;
} Drill;

static const char *name_of(const ClewTree *tree, guint32 node) {
    return clew_quark_text(clew_tree_name(tree, node));
}

static guint32 first_below(const Drill *drill, const ClewIdSet *nodes) {
    guint32 next = nodes ? clew_id_set_next(nodes, drill->node + 1) : CLEW_NONE;
    return next < drill->tree->end[drill->node] ? next : CLEW_NONE;
}

static gboolean has_one_child(const ClewTree *tree, guint32 node) {
    return node + 1 < tree->end[node] && tree->end[node + 1] == tree->end[node];
}

static Level children_of(const ClewTree *tree, guint32 node) {
    Level level = {node, "child", node + 1 < tree->end[node] ? node + 1 : CLEW_NONE};
    gboolean are_alike = level.first != CLEW_NONE;
    guint32 count = 0;
    CLEW_FOREACH_CHILD (child, tree, node) {
        are_alike = are_alike && tree->kind[child] == tree->kind[level.first] &&
                    clew_tree_role(tree, child) <= CLEW_ROLE_PROC;
        count++;
    }
    /* Brackets within brackets have one name. */
    const ClewIdSet *named =
        are_alike ? clew_tree_named(tree, clew_tree_name(tree, node + 1)) : NULL;
    if (named && clew_id_set_rank(named, tree->end[node]) - clew_id_set_rank(named, node) == count)
        level.each = name_of(tree, level.first);
    return level;
}

static Level find_level(const Drill *drill) {
    const ClewTree *tree = drill->tree;
    guint32 node = drill->node;
    if (tree->stored) {
        while (has_one_child(tree, node) && node + 2 < tree->end[node] &&
               clew_stored_node(tree->stored, node + 1)->tier == CLEW_TIER_THREAD)
            node++;
        return children_of(tree, node);
    }
    gboolean is_whole =
        node == 0 || (tree->parent[node] == 0 && g_str_equal(name_of(tree, node), "group"));
    while (is_whole && has_one_child(tree, node) && clew_tree_role(tree, node + 1) < CLEW_ROLE_PROC)
        node++;
    if (is_whole && node + 1 < tree->end[node] && clew_tree_role(tree, node + 1) < CLEW_ROLE_PROC)
        return children_of(tree, node);
    guint32 proc = first_below(drill, clew_tree_named(tree, clew_intern("proc")));
    if (proc != CLEW_NONE)
        return (Level){drill->node, "proc", proc};
    return (Level){node, clew_tree_knows(tree, clew_intern("leaf")) ? "ANY" : "leaf",
                   first_below(drill, clew_tree_leaves(tree))};
}

static void begin_with(const Drill *drill, guint32 scope) {
    g_string_append(drill->out, "with ");
    if (scope == 0)
        g_string_append(drill->out, name_of(drill->tree, 0));
    else
        clew_node_append_address(drill->out, clew_node(drill->tree, scope));
}

/* A class that is no amount has no length, so it is a dot. */
static void show(const Drill *drill, Level level, ClewQuark attribute) {
    const ClewTableColumn *column = clew_table_find(drill->table, attribute);
    ClewUnit unit = clew_sheet_unit(drill->table->sheet, drill->tree, attribute);
    gboolean is_place = unit == CLEW_UNIT_INSTANT || unit == CLEW_UNIT_ID ||
                        (column && column->classes && !column->classes->numeric);
    begin_with(drill, level.scope);
    g_string_append_printf(drill->out, " show %s(%s) wrt %s as %s\n", clew_quark_text(attribute),
                           level.each, level.each, is_place ? "scatter" : "bar");
}

static void gather(Reads *reads, const ClewTree *tree, const ClewExpr *expr) {
    static const char *const around[] = {"parent", "sibling", "ancestor", "left", "right",
                                         "child",  "index",   "shape",    "name", NULL};
    const ClewBuiltin *builtin =
        expr->kind == CLEW_EXPR_BUILTIN || expr->kind == CLEW_EXPR_ATTRIBUTE ? expr->target : NULL;
    reads->looks_around |= (builtin && g_strv_contains(around, builtin->name)) ||
                           (expr->kind == CLEW_EXPR_CONSTANT && expr->value.kind == CLEW_NODE);
    if (expr->kind == CLEW_EXPR_ATTRIBUTE &&
        (expr->is_computed || clew_stored_find(tree->stored, expr->name.text)))
        g_ptr_array_add(reads->columns, (gpointer)expr);
    else if (expr->kind == CLEW_EXPR_ATTRIBUTE && expr->index != CLEW_NONE &&
             expr->index != CLEW_FIELD_PID)
        g_ptr_array_add(reads->fields, (gpointer)expr);
    if (expr->kind == CLEW_EXPR_USER_CALL &&
        !g_ptr_array_find(reads->functions, expr->target, NULL)) {
        g_ptr_array_add(reads->functions, (gpointer)expr->target);
        gather(reads, tree, ((const ClewStatement *)expr->target)->expr);
    }
    for (guint i = 0; i < expr->n_args; i++)
        gather(reads, tree, expr->args[i]);
}

/* The Y of a(Y), if there are any below the node. */
static Level level_named_in(const Drill *drill, const ClewExpr *read) {
    const ClewExpr *nodes = read->n_args == 1 ? read->args[0] : NULL;
    if (!nodes || nodes->kind != CLEW_EXPR_NODES)
        return (Level){.first = CLEW_NONE};
    return (Level){drill->node, clew_word_text(nodes->name),
                   first_below(drill, clew_tree_named(drill->tree, nodes->name.text))};
}

/* Within the node if the source lies below it, and else on all nodes like that which has it. */
static void show_source(const Drill *drill, const ClewExpr *read, ClewQuark plotted) {
    const ClewTableColumn *column = clew_table_find(drill->table, read->name.text);
    guint32 below = column ? first_below(drill, column->holders) : CLEW_NONE;
    guint32 holder = column ? clew_table_holder(drill->table, column, drill->node) : CLEW_NONE;
    Level level = level_named_in(drill, read);
    if (below != CLEW_NONE && level.first == CLEW_NONE && drill->tree->stored)
        level = find_level(drill);
    if (below != CLEW_NONE && level.first == CLEW_NONE)
        level = (Level){drill->node, name_of(drill->tree, below), below};
    if (below != CLEW_NONE)
        show(drill, level, column->name);
    else if (holder != CLEW_NONE && column->name != plotted &&
             !clew_builtin_find(clew_quark_text(column->name)))
        show(drill, (Level){0, name_of(drill->tree, holder)}, column->name);
}

static void show_sources(const Drill *drill, const Reads *reads, ClewQuark plotted) {
    g_autoptr(GArray) shown = clew_ids_new();
    for (guint i = 0; i < reads->columns->len; i++) {
        const ClewExpr *read = reads->columns->pdata[i];
        if (!clew_ids_contain(shown, read->name.text))
            show_source(drill, read, plotted);
        clew_ids_add(shown, read->name.text);
    }
}

static gboolean is_held(const ClewTableColumn *column, guint32 node) {
    return column && column->holders && clew_id_set_has(column->holders, node);
}

/* A ready-made tree may call the same thing by another name below: a frame has `wall_step`, and its
 * regions `inclusive`. */
static void show_stored(const Drill *drill, Level level, const ClewPlot *plot) {
    const ClewTableColumn *best = NULL;
    int highest = 0;
    for (guint i = 0; i < drill->table->columns->len; i++) {
        const ClewTableColumn *column = clew_table_column(drill->table, i);
        if (!is_held(column, level.first) || column->unit == CLEW_UNIT_ID)
            continue;
        int score = column->classes->numeric + (column->unit == CLEW_UNIT_SECONDS) +
                    2 * (column->unit == plot->unit && plot->unit != CLEW_UNIT_NONE) +
                    5 * (column->name == plot->statement->expr->name.text);
        best = score > highest ? column : best;
        highest = MAX(highest, score);
    }
    if (best)
        show(drill, level, best->name);
}

/* For a value that says nothing of the level below: any that leads on. */
static void show_default(const Drill *drill, Level level) {
    const ClewHistory *history = drill->tree->history;
    gboolean are_events = clew_tree_is_leaf(drill->tree, level.first);
    const char *name = are_events ? "type" : "shape";
    if (are_events &&
        clew_history_get(history, CLEW_FIELD_BYTES, drill->tree->subject[level.first]).kind !=
            CLEW_NIL)
        name = "bytes";
    if (clew_history_column(history, CLEW_FIELD_DURATION)->length > 0 &&
        (are_events || clew_history_column(history, CLEW_FIELD_TIME)->length > 0))
        name = "duration";
    show(drill, level, clew_intern(name));
}

static gboolean has_value_below(const Drill *drill, Level level, const ClewExpr *field) {
    const ClewTree *tree = drill->tree;
    for (guint32 node = level.first; node < tree->end[drill->node]; node++)
        if (clew_tree_is_leaf(tree, node) &&
            clew_history_get(tree->history, field->own_field ? field->own_field : field->index,
                             tree->subject[node])
                    .kind != CLEW_NIL)
            return TRUE;
    return FALSE;
}

/* The events need no formula if it comes down to one of their fields. */
static gboolean show_field(const Drill *drill, Level level, const GPtrArray *fields) {
    const ClewExpr *field = fields->pdata[0];
    Level narrowed = level_named_in(drill, field);
    for (guint i = 1; i < fields->len; i++) {
        const ClewExpr *other = fields->pdata[i];
        if (other->name.text != field->name.text)
            return FALSE;
        narrowed.first = CLEW_NONE;
    }
    if (!has_value_below(drill, level, field))
        show_default(drill, level);
    else
        show(drill,
             narrowed.first != CLEW_NONE && clew_tree_is_leaf(drill->tree, narrowed.first)
                 ? narrowed
                 : level,
             field->name.text);
    return TRUE;
}

/* Values on further nodes would change what reads the attribute, so those get a name of their own.
 */
static ClewQuark name_for_parts(const ClewSheet *sheet, ClewQuark name) {
    gboolean is_read = clew_builtin_find(clew_quark_text(name)) != NULL;
    for (guint i = 0; i < sheet->formulas->len; i++)
        is_read |= clew_ids_contain(
            ((const ClewFormula *)sheet->formulas->pdata[i])->statement->attributes, name);
    g_autoptr(GString) fresh = g_string_new(clew_quark_text(name));
    while (is_read && clew_sheet_has(sheet, clew_quark_find(fresh->str)))
        g_string_append(fresh, "_part");
    return clew_intern(fresh->str);
}

/* On all nodes of the kind, so that the next click needs no more, unless some have a formula. */
static void compute_on(const Drill *drill, const char *each, const ClewFormula *formula,
                       ClewQuark name) {
    const ClewTableColumn *column = clew_table_find(drill->table, name);
    const ClewIdSet *named = clew_tree_named(drill->tree, clew_intern(each));
    gboolean is_partial = named == clew_tree_leaves(drill->tree);
    for (gsize i = 0; column && i < clew_bits_words(named->limit); i++)
        is_partial |= (named->bits[i] & column->holders->bits[i]) != 0;
    ClewSpan span = formula->statement->expr->span;
    begin_with(drill, is_partial ? drill->node : 0);
    g_autofree char *text = g_strndup(span.source->text + span.start, span.end - span.start);
    gboolean has_lines = strchr(text, '\n') != NULL;
    g_string_append_printf(drill->out, " foreach %s compute %s = %s%s%s\n", each,
                           clew_quark_text(name), has_lines ? "(" : "", text, has_lines ? ")" : "");
}

static void carry_down(const Drill *drill, Level level, const ClewFormula *formula) {
    const ClewTree *tree = drill->tree;
    ClewQuark name = name_for_parts(drill->table->sheet, formula->name);
    const ClewTableColumn *column = clew_table_find(drill->table, formula->name);
    g_autoptr(GArray) kinds = clew_ids_new();
    if (!g_str_equal(level.each, "child"))
        clew_ids_add(kinds, clew_intern(clew_tree_is_leaf(tree, level.first) ? "ANY" : level.each));
    else
        CLEW_FOREACH_CHILD (child, tree, level.scope)
            if (name != formula->name || !is_held(column, child))
                clew_quarks_add(kinds, clew_tree_name(tree, child));
    for (guint i = 0; i < kinds->len; i++)
        compute_on(drill, clew_quark_text(clew_ids_get(kinds, i)), formula, name);
    show(drill, level, name);
}

static gboolean is_held_throughout(const Drill *drill, Level level, const ClewTableColumn *column) {
    if (!g_str_equal(level.each, "child"))
        return is_held(column, level.first);
    CLEW_FOREACH_CHILD (child, drill->tree, level.scope)
        if (!is_held(column, child))
            return FALSE;
    return TRUE;
}

static void open_level(const Drill *drill, const ClewPlot *plot, const ClewFormula *formula,
                       const Reads *reads) {
    const ClewExpr *plotted = plot->statement->expr;
    Level level = find_level(drill);
    if (level.first == CLEW_NONE)
        return;
    gboolean are_events = clew_tree_is_leaf(drill->tree, level.first);
    gboolean carries = formula && !reads->looks_around && reads->columns->len == 0 &&
                       (!are_events || reads->fields->len > 0);
    if (drill->tree->stored)
        show_stored(drill, level, plot);
    else if (is_held_throughout(drill, level, clew_table_find(drill->table, plotted->name.text)) ||
             (!formula &&
              (plotted->index == CLEW_FIELD_TIME || plotted->index == CLEW_FIELD_DURATION)))
        show(drill, level, plotted->name.text);
    else if (!carries)
        show_default(drill, level);
    else if (!are_events || !show_field(drill, level, reads->fields))
        carry_down(drill, level, formula);
}

char *clew_drill_down(const ClewTable *table, const ClewPlot *plot, guint32 node) {
    ClewQuark plotted = plot->statement->expr->name.text;
    const ClewTableColumn *column = clew_table_find(table, plotted);
    guint32 holder = column ? clew_table_holder(table, column, node) : CLEW_NONE;
    const ClewFormula *formula = holder == CLEW_NONE ? NULL : clew_table_formula(column, holder);
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    Reads reads = {columns, fields, functions};
    Drill drill = {table, table->tree, node, g_string_new(NULL)};
    if (formula)
        gather(&reads, table->tree, formula->statement->expr);
    show_sources(&drill, &reads, plotted);
    if (drill.out->len == 0)
        open_level(&drill, plot, formula, &reads);
    return g_string_free(drill.out, drill.out->len == 0);
}
