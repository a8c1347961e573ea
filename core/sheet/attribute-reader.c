/* Reading attributes: computed, inherited, stored and built in. */
#include "sheet/frame.h"

/* Reads one attribute of many nodes. */
typedef struct {
    ClewRowCall call; /* first, so that clew_each_element() can pass the whole on */
    ClewAttributeFunc builtin;
    const ClewTree *tree;
    GPtrArray *formulas;               /* of that tree */
    const ClewStoredAttribute *stored; /* in that tree, or NULL */
    gboolean found;
    ClewValue missed;
} Reader;

static ClewFormula *formula_at(const Reader *reader, guint32 node) {
    for (guint i = 0; i < reader->formulas->len; i++) {
        ClewFormula *formula = reader->formulas->pdata[i];
        /* In `compute bytes = sum(bytes(W))` the inner one is the built-in, not a cycle. */
        gboolean shadows =
            (reader->builtin || reader->stored) && formula == reader->call.eval->formula;
        if (!shadows && clew_id_set_has(formula->anchors, node))
            return formula;
    }
    return NULL;
}

static void enter_tree(Reader *reader, const ClewTree *tree) {
    const ClewExpr *expr = reader->call.expr;
    const ClewBuiltin *builtin = expr->target;
    reader->tree = tree;
    g_clear_pointer(&reader->formulas, g_ptr_array_unref);
    if (expr->is_computed)
        reader->formulas = clew_sheet_find(reader->call.eval->context.sheet, tree, expr->name.text);
    reader->stored = NULL;
    if (!tree->stored ||
        (builtin && builtin->variant == CLEW_FIELD_PID)) /* whatever a scalar is named */
        return;
    reader->stored = clew_stored_find(tree->stored, expr->name.text);
    if (!reader->stored && builtin)
        reader->stored = clew_stored_find(tree->stored, clew_quark_find(builtin->name));
}

static gboolean read_stored(const Reader *reader, ClewValue node, ClewValue *value) {
    guint32 holder = clew_stored_holder(node.tree->stored, reader->stored, node.id);
    if (holder != CLEW_NONE)
        *value = clew_stored_get(node.tree->stored, reader->stored, holder);
    return holder != CLEW_NONE;
}

static gboolean read_computed(Reader *reader, ClewValue node, ClewValue *value) {
    ClewEval *eval = reader->call.eval;
    for (guint32 holder = node.id; holder != CLEW_NONE; holder = node.tree->parent[holder]) {
        ClewFormula *formula = formula_at(reader, holder);
        if (!formula)
            continue;
        if (formula->state == CLEW_FORMULA_READY ||
            (!eval->error && clew_formula_settle(formula, eval, &eval->error)))
            *value = clew_formula_get(formula, holder);
        return TRUE;
    }
    return FALSE;
}

static gboolean read_own_field(const Reader *reader, ClewValue node, ClewValue *value) {
    guint field = reader->call.expr->own_field;
    return field && clew_leaf_field(reader->call.eval->context.history, node, field, value) &&
           value->kind != CLEW_NIL;
}

static ClewValue read_attribute(ClewRowCall *call, const ClewValue *node) {
    Reader *reader = (Reader *)call;
    const ClewExpr *expr = call->expr;
    ClewValue value = clew_nil();
    if (!clew_need_node(call, *node))
        return value;
    gboolean in_tree = node->kind == CLEW_NODE;
    if (in_tree && node->tree != reader->tree)
        enter_tree(reader, node->tree);
    if ((in_tree && reader->formulas && read_computed(reader, *node, &value)) ||
        (in_tree && reader->stored && read_stored(reader, *node, &value)) ||
        read_own_field(reader, *node, &value) ||
        (reader->builtin &&
         reader->builtin(call->eval->context.history, *node, expr->index, &value)))
        reader->found = TRUE;
    else
        reader->missed = *node;
    return value;
}

/* A column that holds the attribute of most nodes in the reader's tree: by event, or else by rank
 * among `anchors`. It spares the search through formulas, ancestors and built-ins. */
typedef struct {
    const ClewColumn *column; /* or NULL */
    const ClewIdSet *anchors;
} Shortcut;

static Shortcut find_shortcut(const Reader *reader) {
    const ClewHistory *history = reader->call.eval->context.history;
    guint n_formulas = reader->formulas ? reader->formulas->len : 0;
    const ClewFormula *formula = n_formulas == 1 ? reader->formulas->pdata[0] : NULL;
    if (formula && formula->state == CLEW_FORMULA_READY)
        return (Shortcut){&formula->values, formula->anchors};
    gboolean is_hidden = n_formulas > 0 && formula != reader->call.eval->formula;
    if (is_hidden || n_formulas > 1 || reader->tree->stored || reader->builtin != clew_leaf_field ||
        reader->call.expr->own_field)
        return (Shortcut){0};
    const ClewColumn *column = clew_history_column(history, reader->call.expr->index);
    return (Shortcut){column->length > 0 ? column : NULL};
}

static inline ClewValue read_node(Reader *reader, Shortcut shortcut, guint32 node) {
    const ClewTree *tree = reader->tree;
    if (!shortcut.column || !(shortcut.anchors ? clew_id_set_has(shortcut.anchors, node)
                                               : clew_tree_is_leaf(tree, node)))
        return read_attribute(&reader->call, (ClewValue[]){clew_node(tree, node)});
    reader->found = TRUE;
    return clew_column_get(shortcut.column, shortcut.anchors
                                                ? clew_id_set_rank(shortcut.anchors, node)
                                                : tree->subject[node]);
}

static gboolean lies_in_one_tree(const ClewFrame *frame) {
    for (guint i = 0; i < frame->n; i++)
        if (frame->anchors[i].kind != CLEW_NODE || frame->anchors[i].tree != frame->anchors[0].tree)
            return FALSE;
    return TRUE;
}

/* As in bytes(W): it goes from a name to values without a list of nodes in between. */
static void read_named(Reader *reader, const ClewExpr *name, const ClewFrame *frame,
                       ClewValue *values) {
    ClewEval *eval = reader->call.eval;
    const ClewTree *tree = reader->tree;
    const ClewIdSet *named = clew_eval_named(eval, tree, name->name.text);
    Shortcut shortcut = find_shortcut(reader);
    for (guint i = 0; i < frame->n && !eval->error; i++) {
        guint32 node = frame->anchors[i].id;
        guint32 end = clew_id_set_has(named, node) ? node + 1 : tree->end[node];
        guint32 count = clew_id_set_rank(named, end) - clew_id_set_rank(named, node);
        if (count == 0) {
            ClewValue above = *clew_eval_named_nodes(
                eval, name, &(ClewFrame){.anchors = &frame->anchors[i], .n = 1});
            values[i] = clew_each_element(&reader->call, read_attribute, above);
            continue;
        }
        ClewValue *items = clew_eval_alloc(eval, count);
        guint32 n_items = 0;
        for (; count > 0; count--, node++) {
            node = clew_id_set_next(named, node);
            items[n_items] = read_node(reader, shortcut, node);
            n_items += items[n_items].kind != CLEW_NIL;
        }
        values[i] = clew_list(items, n_items);
    }
}

static ClewValue *read_all(Reader *reader, const ClewFrame *frame) {
    ClewEval *eval = reader->call.eval;
    const ClewExpr *argument = reader->call.expr->n_args ? reader->call.expr->args[0] : NULL;
    gboolean is_named = argument && argument->kind == CLEW_EXPR_NODES && !frame->with_siblings;
    if ((argument && !is_named) || !lies_in_one_tree(frame) ||
        (is_named &&
         clew_eval_named(eval, frame->anchors[0].tree, argument->name.text)->count == 0)) {
        ClewValue *values =
            argument ? clew_eval_column(eval, argument, frame)
                     : clew_arena_copy(eval->arena, frame->anchors, frame->n * sizeof(ClewValue));
        for (guint i = 0; values && i < frame->n && !eval->error; i++)
            values[i] = clew_each_element(&reader->call, read_attribute, values[i]);
        return values;
    }
    ClewValue *values = clew_eval_alloc(eval, frame->n);
    enter_tree(reader, frame->anchors[0].tree);
    if (is_named) {
        clew_eval_note_lookup(eval, argument, TRUE, clew_nil());
        read_named(reader, argument, frame, values);
        return values;
    }
    Shortcut shortcut = find_shortcut(reader);
    for (guint i = 0; i < frame->n && !eval->error; i++)
        values[i] = read_node(reader, shortcut, frame->anchors[i].id);
    return values;
}

ClewValue *clew_eval_attribute(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    Reader reader = {.call = {.eval = eval, .expr = expr}};
    if (expr->target)
        reader.builtin = ((const ClewBuiltin *)expr->target)->attribute;
    else if (expr->index != CLEW_NONE)
        reader.builtin = clew_leaf_field;
    ClewValue *values = read_all(&reader, frame);
    g_clear_pointer(&reader.formulas, g_ptr_array_unref);
    clew_eval_note_lookup(eval, expr, reader.found, reader.missed);
    return values;
}
