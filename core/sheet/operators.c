/* Operators, and the element-by-element rule that functions share with them. */
#include "sheet/frame.h"

#include <string.h>

static const char *subject_of(const ClewRowCall *call) {
    static const char *const symbols[] = {
        "||", "&&", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "!", "-"};
    const ClewExpr *expr = call->expr;
    if (expr->kind == CLEW_EXPR_OPERATOR)
        return symbols[expr->op];
    if (expr->kind == CLEW_EXPR_INDEX || expr->kind == CLEW_EXPR_RANGE)
        return expr->kind == CLEW_EXPR_INDEX ? "[ ]" : "..";
    return clew_word_text(expr->name);
}

static gboolean refuse(ClewRowCall *call, const char *needed, ClewValue value) {
    if (value.kind == CLEW_NIL)
        return FALSE;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!clew_value_is_number(value))
        g_string_printf(text, "%s: ", clew_value_describe_kind(value));
    clew_value_append_briefly(text, value, 40);
    if (clew_value_is_node(value) && g_str_equal(subject_of(call), "/"))
        g_string_append(
            text, "; a path's last step alone names its node, and map(A, B[k]) is the k-th B in A");
    clew_eval_fail(call->eval, call->expr, "'%s' needs %s, but got %s", subject_of(call), needed,
                   text->str);
    return FALSE;
}

gboolean clew_need_number(ClewRowCall *call, ClewValue value) {
    return clew_value_is_number(value) || refuse(call, "numbers", value);
}

gboolean clew_need_integer(ClewRowCall *call, ClewValue value, gint64 *integer) {
    return clew_value_to_int(value, integer) || refuse(call, "a whole number", value);
}

gboolean clew_need_node(ClewRowCall *call, ClewValue value) {
    return clew_value_is_node(value) || refuse(call, "a node", value);
}

ClewValue clew_each_element(ClewRowCall *call, ClewRowFunc func, ClewValue value) {
    if (!clew_value_has_items(value))
        return value.kind == CLEW_NIL ? value : func(call, &value);
    ClewValue *results = clew_eval_alloc(call->eval, value.count);
    guint32 n = 0;
    for (guint32 i = 0; i < value.count; i++) {
        results[n] = clew_each_element(call, func, value.items[i]);
        n += results[n].kind != CLEW_NIL;
    }
    return clew_list(results, n);
}

/* A set is one value to the operators that have their own rule for it, else its elements. */
static gboolean takes_sets_whole(const ClewExpr *expr) {
    return expr->kind == CLEW_EXPR_OPERATOR &&
           (expr->op >= CLEW_OP_ADD || expr->op == CLEW_OP_EQUAL || expr->op == CLEW_OP_UNEQUAL);
}

ClewValue clew_each_pair(ClewRowCall *call, ClewRowFunc func, ClewValue a, ClewValue b) {
    if (a.kind == CLEW_SET || b.kind == CLEW_SET) {
        if (takes_sets_whole(call->expr))
            return func(call, (ClewValue[]){a, b});
        return clew_each_pair(call, func, a.kind == CLEW_SET ? clew_list(a.items, a.count) : a,
                              b.kind == CLEW_SET ? clew_list(b.items, b.count) : b);
    }
    if (a.kind != CLEW_LIST && b.kind != CLEW_LIST)
        return func(call, (ClewValue[]){a, b});
    if (a.kind == b.kind && a.count != b.count)
        return clew_eval_fail(call->eval, call->expr,
                              "'%s' got lists of different lengths: %u and %u values",
                              subject_of(call), a.count, b.count);
    guint32 count = a.kind == CLEW_LIST ? a.count : b.count;
    ClewValue *results = clew_eval_alloc(call->eval, count);
    guint32 n = 0;
    for (guint32 i = 0; i < count; i++) {
        results[n] = clew_each_pair(call, func, a.kind == CLEW_LIST ? a.items[i] : a,
                                    b.kind == CLEW_LIST ? b.items[i] : b);
        n += results[n].kind != CLEW_NIL;
    }
    return clew_list(results, n);
}

gboolean clew_values_match(ClewEval *eval, ClewValue a, ClewValue b) {
    if (a.kind == CLEW_SET || b.kind == CLEW_SET) {
        a = clew_value_to_set(a, eval->arena);
        b = clew_value_to_set(b, eval->arena);
    }
    if (a.kind != CLEW_LIST && b.kind != CLEW_LIST)
        return clew_value_equal(&a, &b);
    if (a.kind == b.kind && a.count != b.count)
        return FALSE;
    for (guint32 i = 0; i < (a.kind == CLEW_LIST ? a.count : b.count); i++)
        if (!clew_values_match(eval, a.kind == CLEW_LIST ? a.items[i] : a,
                               b.kind == CLEW_LIST ? b.items[i] : b))
            return FALSE;
    return TRUE;
}

static ClewValue logic(ClewRowCall *call, const ClewValue *args) {
    gboolean decisive = call->expr->op == CLEW_OP_OR;
    for (int i = 0; i < 2; i++)
        if (args[i].kind != CLEW_NIL && clew_value_holds(args[i]) == decisive)
            return clew_int(decisive);
    return args[0].kind == CLEW_NIL || args[1].kind == CLEW_NIL ? clew_nil() : clew_int(!decisive);
}

static ClewValue from_order(ClewOperator op, int order) {
    switch (op) {
    case CLEW_OP_EQUAL:
        return clew_int(order == 0);
    case CLEW_OP_UNEQUAL:
        return clew_int(order != 0);
    case CLEW_OP_LESS:
        return clew_int(order < 0);
    case CLEW_OP_AT_MOST:
        return clew_int(order <= 0);
    case CLEW_OP_GREATER:
        return clew_int(order > 0);
    default:
        return clew_int(order >= 0);
    }
}

static ClewValue compare(ClewRowCall *call, const ClewValue *args) {
    ClewOperator op = call->expr->op;
    ClewValue a = args[0];
    ClewValue b = args[1];
    if (a.kind == CLEW_NIL || b.kind == CLEW_NIL)
        return clew_nil();
    if (a.kind == CLEW_INT && b.kind == CLEW_INT)
        return from_order(op, CLEW_COMPARE(a.integer, b.integer));
    if (op == CLEW_OP_EQUAL || op == CLEW_OP_UNEQUAL)
        return from_order(op, !clew_values_match(call->eval, a, b));
    if ((clew_value_is_number(a) && clew_value_is_number(b)) ||
        (a.kind == CLEW_STRING && b.kind == CLEW_STRING))
        return from_order(op, clew_value_compare(&a, &b));
    return clew_eval_fail(call->eval, call->expr, "'%s' cannot order %s against %s",
                          subject_of(call), clew_value_describe_kind(a),
                          clew_value_describe_kind(b));
}

/* A result beyond 64 bits is undefined arithmetic. */
static ClewValue integer_arithmetic(ClewOperator op, gint64 a, gint64 b) {
    gint64 result = 0;
    gboolean undefined;
    if (op == CLEW_OP_ADD) {
        undefined = __builtin_add_overflow(a, b, &result);
    } else if (op == CLEW_OP_SUBTRACT) {
        undefined = __builtin_sub_overflow(a, b, &result);
    } else if (op == CLEW_OP_MULTIPLY) {
        undefined = __builtin_mul_overflow(a, b, &result);
    } else {
        undefined = b == 0;
        result = b == 0 || b == -1 ? 0 : a % b;
        result += result != 0 && (result < 0) != (b < 0) ? b : 0;
    }
    return undefined ? clew_nil() : clew_int(result);
}

static ClewValue real_arithmetic(ClewOperator op, double a, double b) {
    switch (op) {
    case CLEW_OP_ADD:
        return clew_real(a + b);
    case CLEW_OP_SUBTRACT:
        return clew_real(a - b);
    case CLEW_OP_MULTIPLY:
        return clew_real(a * b);
    case CLEW_OP_DIVIDE:
        return b == 0 ? clew_nil() : clew_real(a / b);
    default: {
        double rest = fmod(a, b);
        return clew_real(rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest);
    }
    }
}

static ClewValue arithmetic(ClewRowCall *call, const ClewValue *args) {
    ClewOperator op = call->expr->op == CLEW_OP_NEGATE ? CLEW_OP_SUBTRACT : call->expr->op;
    if (args[0].kind == CLEW_INT && args[1].kind == CLEW_INT && op != CLEW_OP_DIVIDE)
        return integer_arithmetic(op, args[0].integer, args[1].integer);
    gboolean first_is_number = clew_need_number(call, args[0]);
    if (!clew_need_number(call, args[1]) || !first_is_number)
        return clew_nil();
    return real_arithmetic(op, clew_value_to_real(args[0]), clew_value_to_real(args[1]));
}

static ClewValue negate_truth(ClewRowCall *call G_GNUC_UNUSED, const ClewValue *args) {
    return clew_int(!clew_value_holds(args[0]));
}

static ClewRowFunc function_of(ClewOperator op) {
    if (op <= CLEW_OP_AND)
        return logic;
    return op <= CLEW_OP_AT_LEAST ? compare : arithmetic;
}

ClewValue *clew_eval_operator(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    ClewValue *left = clew_eval_column(eval, expr->args[0], frame);
    const ClewValue *right =
        expr->n_args == 2 ? clew_eval_column(eval, expr->args[1], frame) : left;
    if (!left || !right)
        return NULL;
    ClewRowCall call = {.eval = eval, .expr = expr};
    ClewRowFunc func = function_of(expr->op);
    for (guint i = 0; i < frame->n && !eval->error; i++) {
        if (expr->op == CLEW_OP_NOT)
            left[i] = clew_each_element(&call, negate_truth, left[i]);
        else if (expr->op == CLEW_OP_NEGATE)
            left[i] = clew_each_pair(&call, func, clew_int(0), left[i]);
        else
            left[i] = clew_each_pair(&call, func, left[i], right[i]);
    }
    return left;
}
