#include "sheet/extreme.h"

#include "sheet/builtins.h"
#include "sheet/eval.h"

/* The A(nodes) of a formula max(A(nodes)) or min(A(nodes)), or NULL. */
static const ClewExpr *compared_attribute(const ClewExpr *expr) {
    if (expr->kind != CLEW_EXPR_BUILTIN || expr->n_args != 1 ||
        (expr->target != clew_builtin_find("max") && expr->target != clew_builtin_find("min")))
        return NULL;
    const ClewExpr *compared = expr->args[0];
    return compared->kind == CLEW_EXPR_ATTRIBUTE && compared->n_args == 1 ? compared : NULL;
}

static ClewValue find_holder(const ClewSheet *sheet, const ClewExpr *compared, ClewValue anchor,
                             ClewValue wanted) {
    ClewContext context = {anchor.tree->history, sheet};
    g_autoptr(ClewEval) lister = clew_eval_new(&context);
    g_autoptr(ClewEval) reader = clew_eval_new(&context);
    g_auto(ClewArena) arena = {0};
    ClewExpr of_self = *compared;
    of_self.n_args = 0;
    ClewValue nodes;
    if (!clew_eval_one(lister, compared->args[0], anchor, &nodes, NULL))
        return clew_nil();
    nodes = clew_value_flatten(nodes, &arena);
    for (guint32 i = 0; i < clew_value_count(nodes); i++) {
        ClewValue node = clew_value_items(&nodes)[i];
        ClewValue value;
        if (clew_eval_one(reader, &of_self, node, &value, NULL) &&
            clew_value_equal(&value, &wanted))
            return node;
    }
    return clew_nil();
}

/* Changes `attribute` to the one that was compared. */
static ClewValue follow_once(const ClewSheet *sheet, ClewValue node, ClewQuark *attribute) {
    g_autoptr(GPtrArray) formulas = clew_sheet_find(sheet, node.tree, *attribute);
    for (guint i = 0; i < formulas->len; i++) {
        const ClewFormula *formula = formulas->pdata[i];
        const ClewExpr *compared = compared_attribute(formula->statement->expr);
        if (!compared || !clew_id_set_has(formula->anchors, node.id))
            continue;
        ClewValue wanted = clew_formula_get(formula, node.id);
        *attribute = compared->name.text;
        return wanted.kind == CLEW_NIL ? wanted : find_holder(sheet, compared, node, wanted);
    }
    return clew_nil();
}

ClewValue clew_sheet_find_extreme(const ClewSheet *sheet, ClewValue node, ClewQuark attribute) {
    ClewValue found = clew_nil();
    /* A formula may read the built-in of its own name, and so lead back to its node. */
    for (guint i = 0; i < sheet->formulas->len && node.kind == CLEW_NODE; i++) {
        node = follow_once(sheet, node, &attribute);
        found = node.kind == CLEW_NIL ? found : node;
    }
    return found;
}
