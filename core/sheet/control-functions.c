/* Functions that decide where, and whether, their arguments are evaluated. */
#include "sheet/frame.h"

enum { WHERE, MAP };

static ClewValue *choose(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    const ClewValue *conditions = clew_eval_column(eval, expr->args[0], frame);
    if (!conditions)
        return NULL;
    ClewValue *results = clew_eval_alloc(eval, frame->n);
    guint32 *rows = clew_arena_new(eval->arena, guint32, frame->n);
    for (guint branch = 1; branch <= 2; branch++) {
        guint n = 0;
        for (guint32 row = 0; row < frame->n; row++)
            if (clew_value_holds(conditions[row]) == (branch == 1))
                rows[n++] = row;
        ClewFrame subset = clew_frame_subset(eval, frame, rows, n);
        const ClewValue *values = clew_eval_column(eval, expr->args[branch], &subset);
        for (guint i = 0; values && i < n; i++)
            results[rows[i]] = values[i];
    }
    return results;
}

typedef struct {
    ClewArena *arena; /* that outlives the slices */
    ClewValue *results;
    guint32 n;
    gboolean filters;
} Mapping;

static gboolean collect(ClewValue anchor, ClewValue value, gpointer data, GError **error) {
    Mapping *mapping = data;
    if (mapping->filters)
        value = clew_value_holds(value) ? anchor : clew_nil();
    mapping->results[mapping->n++] = clew_value_copy(value, mapping->arena);
    return clew_check_list_size(mapping->arena, error);
}

/* Lays the nodes of all rows end to end. Each row's list is flattened in place. */
static ClewFrame spread_nodes(ClewRowCall *call, const ClewFrame *frame, ClewValue *lists) {
    ClewEval *eval = call->eval;
    gsize total = 0;
    for (guint row = 0; row < frame->n; row++) {
        lists[row] = clew_value_flatten(lists[row], eval->arena);
        total += clew_value_count(lists[row]);
    }
    ClewValue *nodes = clew_eval_alloc(eval, total);
    guint32 *rows = clew_arena_new(eval->arena, guint32, total);
    guint n = 0;
    for (guint row = 0; row < frame->n; row++) {
        for (guint32 i = 0; i < clew_value_count(lists[row]); i++, n++) {
            nodes[n] = clew_value_items(&lists[row])[i];
            rows[n] = row;
            clew_need_node(call, nodes[n]);
        }
    }
    return (ClewFrame){
        .kind = CLEW_FRAME_MAP, .anchors = nodes, .n = n, .parent = frame, .parent_rows = rows};
}

static ClewValue without_nils(ClewValue *values, guint32 count) {
    guint32 n = 0;
    for (guint32 i = 0; i < count; i++)
        if (values[i].kind != CLEW_NIL)
            values[n++] = values[i];
    return clew_list(values, n);
}

static ClewValue *over_nodes(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    ClewValue *lists = clew_eval_column(eval, expr->args[0], frame);
    if (!lists)
        return NULL;
    ClewFrame nodes = spread_nodes(&(ClewRowCall){.eval = eval, .expr = expr}, frame, lists);
    Mapping mapping = {eval->arena, clew_eval_alloc(eval, nodes.n), 0,
                       ((const ClewBuiltin *)expr->target)->variant == WHERE};
    if (!clew_eval_slices(eval, expr->args[1], &nodes, collect, &mapping))
        return NULL;
    ClewValue *next = mapping.results;
    for (guint row = 0; row < frame->n; row++) {
        guint32 count = clew_value_count(lists[row]);
        lists[row] = without_nils(next, count);
        next += count;
    }
    return lists;
}

/* Neighbouring rows mostly come from one outer row, which is evaluated once for them all. */
static ClewValue *outer(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    guint32 *rows;
    const ClewFrame *mapping = clew_frame_find(eval, frame, CLEW_FRAME_MAP, &rows);
    guint32 *distinct = clew_arena_new(eval->arena, guint32, frame->n);
    guint n = 0;
    for (guint i = 0; i < frame->n; i++) {
        guint32 outer_row = mapping->parent_rows[rows[i]];
        if (n == 0 || distinct[n - 1] != outer_row)
            distinct[n++] = outer_row;
        rows[i] = n - 1;
    }
    ClewFrame outside = clew_frame_subset(eval, mapping->parent, distinct, n);
    const ClewValue *values = clew_eval_column(eval, expr->args[0], &outside);
    ClewValue *results = clew_eval_alloc(eval, frame->n);
    for (guint i = 0; values && i < frame->n; i++)
        results[i] = values[rows[i]];
    return results;
}

static ClewValue equal(ClewRowCall *call, const ClewValue *args) {
    if (args[0].kind == CLEW_NIL || args[1].kind == CLEW_NIL)
        return clew_int(args[0].kind == args[1].kind);
    return clew_int(clew_values_match(call->eval, args[0], args[1]));
}

static ClewValue nothing(ClewRowCall *call G_GNUC_UNUSED, const ClewValue *args G_GNUC_UNUSED) {
    return clew_nil();
}

#define MAPPING(which)                                                                             \
    .kind = CLEW_BUILTIN_MAPPING, .min_args = 2, .max_args = 2, .column = over_nodes,              \
    .variant = (which)

const ClewBuiltin clew_control_functions[] = {
    {"nil", "nil", "No value: the empty list.", "eq(nil, 1 / 0)", "1", .row = nothing},
    {"if", "if(c, a, b)", "a if c holds, else b. Only that one is evaluated.",
     "if(NPROCS > 2, \"ring\", \"pair\")", "ring", .min_args = 3, .max_args = 3, .column = choose},
    {"eq", "eq(a, b)", "1 if both are nil or a == b holds, else 0. Always a single value.",
     "eq(tag(W), 7)", "1", .min_args = 2, .max_args = 2, .row = equal, .is_test = TRUE},
    {"where", "where(nodes, EXPR)", "The nodes at which EXPR holds.", "where(W, peer == 0)",
     "[send[3], send[7]]", MAPPING(WHERE)},
    {"map", "map(nodes, EXPR)", "EXPR anchored at each of the nodes.", "map(step, sum(bytes(W)))",
     "[32, 64]", MAPPING(MAP)},
    {"outer", "outer(EXPR)", "Within where or map: EXPR anchored where that call is.",
     "count(where(W, bytes == outer(max(bytes(W)))))", "4", .kind = CLEW_BUILTIN_OUTER,
     .min_args = 1, .max_args = 1, .column = outer},
    {0},
};
