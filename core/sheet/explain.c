/* Shows the values behind a condition that does not hold. */
#include "sheet/frame.h"

#include <string.h>

enum { MOST_EXPLAINED_CHARS = 60 };

typedef struct {
    ClewEval *eval;
    ClewValue anchor;
    GString *out;
    gsize start;
} Explanation;

static gboolean is_literal(const ClewExpr *expr) {
    gboolean literal =
        expr->kind == CLEW_EXPR_CONSTANT ? !expr->name.text : expr->kind <= CLEW_EXPR_RANGE;
    for (guint i = 0; i < expr->n_args; i++)
        literal = literal && is_literal(expr->args[i]);
    return literal;
}

static void show_value(Explanation *explanation, const ClewExpr *expr) {
    ClewValue value;
    if (is_literal(expr) ||
        !clew_eval_one(explanation->eval, expr, explanation->anchor, &value, NULL))
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    clew_span_append(text, expr->span);
    g_string_append(text, " = ");
    clew_value_append_briefly(text, value, MOST_EXPLAINED_CHARS);
    GString *out = explanation->out;
    if (!strstr(out->str + explanation->start, text->str))
        g_string_append_printf(out, "%s%s", out->len > explanation->start ? ", " : "", text->str);
}

static gboolean holds(Explanation *explanation, const ClewExpr *expr) {
    ClewValue value;
    return clew_eval_one(explanation->eval, expr, explanation->anchor, &value, NULL) &&
           clew_value_holds(value);
}

static gboolean compares_its_arguments(const ClewExpr *expr) {
    if (expr->kind == CLEW_EXPR_OPERATOR)
        return expr->op >= CLEW_OP_EQUAL && expr->op <= CLEW_OP_AT_LEAST;
    if (expr->kind == CLEW_EXPR_BUILTIN)
        return ((const ClewBuiltin *)expr->target)->is_test;
    return expr->kind == CLEW_EXPR_USER_CALL && expr->n_args > 0;
}

static void explain(Explanation *explanation, const ClewExpr *expr, gboolean negated) {
    gboolean is_operator = expr->kind == CLEW_EXPR_OPERATOR;
    if (is_operator && expr->op == CLEW_OP_NOT) {
        explain(explanation, expr->args[0], !negated);
    } else if (is_operator && expr->op <= CLEW_OP_AND) {
        for (guint i = 0; i < expr->n_args; i++)
            if (holds(explanation, expr->args[i]) == negated)
                explain(explanation, expr->args[i], negated);
    } else if (compares_its_arguments(expr) &&
               !(expr->kind == CLEW_EXPR_BUILTIN && expr->n_args == 1)) {
        for (guint i = 0; i < expr->n_args; i++)
            show_value(explanation, expr->args[i]);
    } else {
        show_value(explanation, expr);
    }
}

void clew_eval_explain(ClewEval *eval, const ClewExpr *expr, ClewValue anchor, GString *out) {
    explain(&(Explanation){eval, anchor, out, out->len}, expr, FALSE);
}
