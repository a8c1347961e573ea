/* Set literals and the functions on distinct elements. */
#include "base/limits.h"
#include "sheet/frame.h"

enum { UNION, INTERSECT, MINUS };

static ClewValue refuse_size(ClewRowCall *call) {
    return clew_eval_fail(call->eval, call->expr, "this set has more than the limit of %d elements",
                          CLEW_MAX_SET_SIZE);
}

static ClewValue integers_from(ClewEval *eval, gint64 low, guint32 count) {
    ClewValue *items = clew_eval_alloc(eval, count);
    for (guint32 i = 0; i < count; i++)
        items[i] = clew_int(low + i);
    return (ClewValue){.kind = CLEW_SET, .count = count, .items = items};
}

ClewValue clew_make_range(ClewRowCall *call, const ClewValue *args) {
    gint64 low;
    gint64 high;
    if (!clew_need_integer(call, args[0], &low) || !clew_need_integer(call, args[1], &high) ||
        high < low)
        return clew_nil();
    if ((guint64)high - (guint64)low >= CLEW_MAX_SET_SIZE)
        return refuse_size(call);
    if (!clew_check_list_size(call->eval->arena, &call->eval->error))
        return clew_nil();
    return integers_from(call->eval, low, (guint32)(high - low) + 1);
}

static ClewValue set_of_all(ClewEval *eval, const ClewValue *values, guint n) {
    ClewValue *present = clew_eval_alloc(eval, n);
    guint32 count = 0;
    for (guint i = 0; i < n; i++)
        if (values[i].kind != CLEW_NIL)
            present[count++] = values[i];
    return clew_value_to_set(clew_list(present, count), eval->arena);
}

ClewValue clew_make_set(ClewRowCall *call, const ClewValue *args) {
    guint64 written = 0;
    for (guint i = 0; i < call->expr->n_args; i++)
        written += clew_value_count(args[i]);
    if (written > CLEW_MAX_SET_SIZE)
        return refuse_size(call);
    return set_of_all(call->eval, args, call->expr->n_args);
}

static ClewValue all_procs(ClewRowCall *call, const ClewValue *args G_GNUC_UNUSED) {
    return integers_from(call->eval, 0, call->eval->context.history->n_procs);
}

static ClewValue to_set(ClewRowCall *call, const ClewValue *args) {
    return clew_value_to_set(args[0], call->eval->arena);
}

static ClewValue size_of(ClewRowCall *call, const ClewValue *args) {
    return clew_int(to_set(call, args).count);
}

static ClewValue combine(ClewRowCall *call, const ClewValue *args) {
    if (call->variant == UNION)
        return set_of_all(call->eval, args, 2);
    ClewValue a = to_set(call, &args[0]);
    ClewValue b = to_set(call, &args[1]);
    ClewValue *items = clew_eval_alloc(call->eval, a.count);
    guint32 n = 0;
    for (guint32 i = 0; i < a.count; i++)
        if (clew_set_contains(b, a.items[i]) == (call->variant == INTERSECT))
            items[n++] = a.items[i];
    return (ClewValue){.kind = CLEW_SET, .count = n, .items = items};
}

typedef struct {
    ClewRowCall call; /* first, so that clew_each_element() can pass the whole on */
    ClewValue set;
} Membership;

static ClewValue is_member(ClewRowCall *call, const ClewValue *element) {
    return clew_int(clew_set_contains(((const Membership *)call)->set, *element));
}

static ClewValue member(ClewRowCall *call, const ClewValue *args) {
    Membership membership = {*call, to_set(call, &args[1])};
    return clew_each_element(&membership.call, is_member, args[0]);
}

/* No two share an element exactly when their union is as large as all of them apart. */
static ClewValue are_disjoint(ClewEval *eval, const ClewValue *values, guint n) {
    guint64 apart = 0;
    for (guint i = 0; i < n; i++)
        apart += clew_value_has_items(values[i]) ? clew_value_to_set(values[i], eval->arena).count
                                                 : clew_value_count(values[i]);
    return clew_int(set_of_all(eval, values, n).count == apart);
}

static ClewValue *disjoint_within(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    ClewFrame family = *frame;
    family.with_siblings = TRUE;
    ClewValue *lists = clew_eval_column(eval, expr->args[0], &family);
    for (guint i = 0; lists && i < frame->n; i++)
        lists[i] = are_disjoint(eval, clew_value_items(&lists[i]), clew_value_count(lists[i]));
    return lists;
}

/* In disjoint(a(NAME)), siblings so named all get one answer. Returns their parent, else nil. */
static ClewValue shared_parent(ClewEval *eval, const ClewExpr *list, ClewValue anchor) {
    if (list->kind != CLEW_EXPR_ATTRIBUTE || list->n_args == 0 ||
        list->args[0]->kind != CLEW_EXPR_NODES || anchor.kind != CLEW_NODE || anchor.id == 0 ||
        !clew_id_set_has(clew_eval_named(eval, anchor.tree, list->args[0]->name.text), anchor.id))
        return clew_nil();
    return clew_node(anchor.tree, anchor.tree->parent[anchor.id]);
}

static ClewValue *disjoint_lists(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    if (shared_parent(eval, expr->args[0], frame->anchors[0]).kind == CLEW_NIL)
        return disjoint_within(eval, expr, frame);
    ClewValue *results = clew_eval_alloc(eval, frame->n);
    for (guint32 row = 0; row < frame->n; row++) {
        ClewValue parent = shared_parent(eval, expr->args[0], frame->anchors[row]);
        if (parent.kind == CLEW_NIL || eval->last_disjoint.expr != expr ||
            !clew_value_equal(&parent, &eval->last_disjoint.parent)) {
            ClewFrame one = clew_frame_subset(eval, frame, &row, 1);
            const ClewValue *result = disjoint_within(eval, expr, &one);
            if (!result)
                return NULL;
            eval->last_disjoint.expr = expr;
            eval->last_disjoint.parent = parent;
            eval->last_disjoint.result = *result;
        }
        results[row] = eval->last_disjoint.result;
    }
    return results;
}

static ClewValue *disjoint(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    if (expr->n_args == 1)
        return disjoint_lists(eval, expr, frame);
    ClewValue *a = clew_eval_column(eval, expr->args[0], frame);
    const ClewValue *b = clew_eval_column(eval, expr->args[1], frame);
    for (guint i = 0; a && b && i < frame->n; i++)
        a[i] = are_disjoint(eval, (ClewValue[]){a[i], b[i]}, 2);
    return a;
}

#define COMBINE(which) .min_args = 2, .max_args = 2, .row = combine, .variant = (which)

const ClewBuiltin clew_set_functions[] = {
    {"PROCS", "PROCS", "The set of all ranks.", "PROCS", "{0..3}", .row = all_procs},
    {"set", "set(x)", "The distinct elements of x.", "set(bytes(W))", "{8,16}", .min_args = 1,
     .max_args = 1, .row = to_set},
    {"sizeof", "sizeof(x)", "How many distinct elements x has.", "sizeof(peer(W))", "4",
     .min_args = 1, .max_args = 1, .row = size_of},
    {"union", "union(a, b)", "The elements of either.", "union({1, 2}, 7)", "{1,2,7}",
     COMBINE(UNION)},
    {"intersect", "intersect(a, b)", "The elements of both.", "intersect(PROCS, {2..9})", "{2,3}",
     COMBINE(INTERSECT)},
    {"minus", "minus(a, b)", "The elements of a that b lacks.", "minus(PROCS, 0)", "{1..3}",
     COMBINE(MINUS)},
    {"member", "member(x, s)", "For each element of x, 1 if s has it.", "member(3, PROCS)", "1",
     .min_args = 2, .max_args = 2, .row = member, .is_test = TRUE},
    {"disjoint", "disjoint(a, b), disjoint(list)",
     "1 if no two share an element. With one argument, the anchor's own name also means its "
     "siblings of that name.",
     "map(proc[0], disjoint(pid(proc)))", "1", .min_args = 1, .max_args = 2, .column = disjoint,
     .is_test = TRUE},
    {0},
};
