#include "base/limits.h"
#include "base/memory.h"
#include "sheet/frame.h"

enum { LARGEST_SLICE = 4096, SLICE_BYTES = 1 << 20, CALLS_PER_CANCEL_CHECK = 1024 };

ClewEval *clew_eval_new(const ClewContext *context) {
    ClewEval *eval = g_new0(ClewEval, 1);
    eval->context = *context;
    eval->place.pid = CLEW_NONE;
    eval->arena = &eval->own_arena;
    eval->misses = clew_misses_new();
    eval->scratch[0] = clew_ids_new();
    eval->scratch[1] = clew_ids_new();
    return eval;
}

void clew_eval_free(ClewEval *eval) {
    clew_arena_clear(&eval->own_arena);
    g_array_unref(eval->misses);
    g_array_unref(eval->scratch[0]);
    g_array_unref(eval->scratch[1]);
    g_clear_pointer(&eval->order, clew_order_free);
    g_free(eval);
}

void clew_eval_set_place(ClewEval *eval, ClewChainPlace place) {
    eval->place = place;
}

ClewValue clew_eval_fail(ClewEval *eval, const ClewExpr *expr, const char *format, ...) {
    if (eval->error)
        return clew_nil();
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    clew_fail_at(&eval->error, expr->span, CLEW_ERROR_SCRIPT, "%s", message);
    return clew_nil();
}

gboolean clew_check_list_size(const ClewArena *arena, GError **error) {
    if (arena->is_short)
        return clew_fail(error, CLEW_ERROR_LIMIT, "the lists of this formula are " CLEW_TOO_BIG);
    return arena->used / sizeof(ClewValue) <= CLEW_MAX_LIST_ITEMS ||
           clew_fail(error, CLEW_ERROR_LIMIT,
                     "the lists of this formula hold more than the limit of %d values",
                     CLEW_MAX_LIST_ITEMS);
}

static inline void limit_lists(ClewEval *eval) {
    if (G_UNLIKELY(eval->arena->used_at_look > 0) && !eval->error) /* only a large one has looked */
        clew_check_list_size(eval->arena, &eval->error);
}

const ClewIdSet *clew_eval_named(ClewEval *eval, const ClewTree *tree, ClewQuark name) {
    ClewNamedCache *cached = &eval->named[name % G_N_ELEMENTS(eval->named)];
    if (cached->tree != tree || cached->name != name)
        *cached = (ClewNamedCache){tree, name, clew_tree_named(tree, name)};
    return cached->nodes;
}

ClewFrame clew_frame_subset(ClewEval *eval, const ClewFrame *frame, const guint32 *rows, guint n) {
    ClewValue *anchors = clew_eval_alloc(eval, n);
    for (guint i = 0; i < n; i++)
        anchors[i] = frame->anchors[rows[i]];
    return (ClewFrame){CLEW_FRAME_SUBSET, anchors, n, frame, rows, NULL, frame->with_siblings};
}

const ClewFrame *clew_frame_find(ClewEval *eval, const ClewFrame *frame, ClewFrameKind kind,
                                 guint32 **rows) {
    guint n = frame->n;
    *rows = clew_arena_new(eval->arena, guint32, n);
    for (guint i = 0; i < n; i++)
        (*rows)[i] = i;
    for (; frame && frame->kind != kind; frame = frame->parent)
        for (guint i = 0; frame->parent_rows && i < n; i++)
            (*rows)[i] = frame->parent_rows[(*rows)[i]];
    return frame;
}

static ClewValue *repeat_value(ClewEval *eval, ClewValue value, guint n) {
    ClewValue *column = clew_eval_alloc(eval, n);
    for (guint i = 0; i < n; i++)
        column[i] = value;
    return column;
}

static ClewValue **eval_arguments(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    ClewValue **columns = clew_arena_new(eval->arena, ClewValue *, expr->n_args);
    for (guint i = 0; i < expr->n_args; i++) {
        columns[i] = clew_eval_column(eval, expr->args[i], frame);
        if (!columns[i])
            return NULL;
    }
    return columns;
}

static ClewValue *eval_rows(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame,
                            ClewRowFunc func, int variant) {
    ClewValue **columns = eval_arguments(eval, expr, frame);
    if (!columns)
        return NULL;
    ClewValue *results = clew_eval_alloc(eval, frame->n);
    ClewValue *args = clew_eval_alloc(eval, expr->n_args);
    ClewRowCall call = {.eval = eval, .expr = expr, .variant = variant};
    gboolean is_unary = expr->n_args == 1;
    for (guint row = 0; row < frame->n && !eval->error; row++) {
        for (guint i = 0; !is_unary && i < expr->n_args; i++)
            args[i] = columns[i][row];
        call.anchor = frame->anchors[row];
        results[row] = func(&call, is_unary ? &columns[0][row] : args);
        limit_lists(eval);
    }
    return results;
}

static gboolean may_call(ClewEval *eval, const ClewExpr *expr) {
    const char *name = clew_word_text(expr->name);
    if (eval->call_depth >= CLEW_MAX_CALL_DEPTH)
        clew_eval_fail(eval, expr, "'%s' is called more than the limit of %d deep", name,
                       CLEW_MAX_CALL_DEPTH);
    else if (++eval->calls > CLEW_MAX_CALLS)
        clew_eval_fail(eval, expr, "'%s' leads to more than the limit of %d calls", name,
                       CLEW_MAX_CALLS);
    else if (eval->calls % CALLS_PER_CANCEL_CHECK == 0)
        clew_progress_step(eval->context.progress, "Computing", -1, &eval->error);
    return !eval->error;
}

static ClewValue *eval_user_call(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    ClewFrame body = {.kind = CLEW_FRAME_CALL, .anchors = frame->anchors, .n = frame->n};
    body.parent = frame;
    body.arguments = eval_arguments(eval, expr, frame);
    if (!body.arguments || !may_call(eval, expr))
        return NULL;
    eval->call_depth++;
    ClewValue *results = clew_eval_column(eval, ((const ClewStatement *)expr->target)->expr, &body);
    eval->call_depth--;
    return results;
}

static ClewValue *eval_parameter(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    guint32 *rows;
    const ClewFrame *call = clew_frame_find(eval, frame, CLEW_FRAME_CALL, &rows);
    ClewValue *results = clew_eval_alloc(eval, frame->n);
    for (guint i = 0; i < frame->n; i++)
        results[i] = call->arguments[expr->index][rows[i]];
    return results;
}

static ClewValue labelled_event(const ClewEval *eval, ClewQuark label) {
    const ClewChainPlace *place = &eval->place;
    for (guint i = 0; place->labels && i < place->labels->len; i++)
        if (clew_ids_get(place->labels, i) == label && place->last[i] != CLEW_NONE)
            return clew_loose_leaf(eval->context.history, place->last[i]);
    return clew_nil();
}

static ClewValue *dispatch(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    const ClewBuiltin *builtin = expr->target;
    switch (expr->kind) {
    case CLEW_EXPR_OPERATOR:
        return clew_eval_operator(eval, expr, frame);
    case CLEW_EXPR_INDEX:
        return eval_rows(eval, expr, frame, clew_index_value, 0);
    case CLEW_EXPR_SET:
        return eval_rows(eval, expr, frame, clew_make_set, 0);
    case CLEW_EXPR_RANGE:
        return eval_rows(eval, expr, frame, clew_make_range, 0);
    case CLEW_EXPR_NODES:
        return clew_eval_named_nodes(eval, expr, frame);
    case CLEW_EXPR_ATTRIBUTE:
        return clew_eval_attribute(eval, expr, frame);
    case CLEW_EXPR_BUILTIN:
        return builtin->column ? builtin->column(eval, expr, frame)
                               : eval_rows(eval, expr, frame, builtin->row, builtin->variant);
    case CLEW_EXPR_USER_CALL:
        return eval_user_call(eval, expr, frame);
    case CLEW_EXPR_PARAMETER:
        return eval_parameter(eval, expr, frame);
    case CLEW_EXPR_LABEL:
        return repeat_value(eval, labelled_event(eval, expr->name.text), frame->n);
    case CLEW_EXPR_CHAIN_PID:
        return repeat_value(
            eval, eval->place.pid == CLEW_NONE ? clew_nil() : clew_int(eval->place.pid), frame->n);
    default:
        return repeat_value(eval, expr->value, frame->n);
    }
}

ClewValue *clew_eval_column(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame) {
    if (eval->depth >= CLEW_MAX_EVAL_DEPTH)
        clew_eval_fail(eval, expr, "formulas and calls are nested more than the limit of %d deep",
                       CLEW_MAX_EVAL_DEPTH);
    if (eval->error)
        return NULL;
    if (frame->n == 0)
        return clew_eval_alloc(eval, 0);
    ClewFrame rows = *frame;
    if (expr->is_constant)
        rows.n = 1;
    eval->depth++;
    ClewValue *results = dispatch(eval, expr, &rows);
    eval->depth--;
    limit_lists(eval);
    if (eval->error)
        return NULL;
    return rows.n == frame->n ? results : repeat_value(eval, results[0], frame->n);
}

gboolean clew_eval_slices(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame,
                          ClewSink sink, gpointer data) {
    ClewArena *outer_arena = eval->arena;
    g_auto(ClewArena) arena = {0};
    eval->arena = &arena;
    ClewFrame slice = *frame;
    for (guint done = 0, size = 1; done < frame->n && !eval->error; done += slice.n) {
        slice.anchors = frame->anchors + done;
        slice.parent_rows = frame->parent_rows ? frame->parent_rows + done : NULL;
        slice.n = MIN(size, frame->n - done);
        if (frame->kind == CLEW_FRAME_TOP)
            eval->calls = 0;
        const ClewValue *values = clew_eval_column(eval, expr, &slice);
        for (guint i = 0; values && i < slice.n && !eval->error; i++)
            sink(slice.anchors[i], values[i], data, &eval->error);
        gboolean heavy = arena.used > SLICE_BYTES;
        if (heavy && !eval->error)
            clew_progress_step(eval->context.progress, "Computing", -1, &eval->error);
        size = heavy ? MAX(size / 2, 1) : MIN(size * 4, LARGEST_SLICE);
        clew_arena_reset(&arena);
    }
    eval->arena = outer_arena;
    return !eval->error;
}

static gboolean hand_over_error(ClewEval *eval, GError **error) {
    if (!eval->error)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&eval->error));
    return FALSE;
}

gboolean clew_eval_one(ClewEval *eval, const ClewExpr *expr, ClewValue anchor, ClewValue *value,
                       GError **error) {
    clew_arena_reset(&eval->own_arena);
    eval->calls = 0;
    const ClewValue *column =
        clew_eval_column(eval, expr, &(ClewFrame){.anchors = &anchor, .n = 1});
    *value = column ? column[0] : clew_nil();
    return hand_over_error(eval, error);
}

gboolean clew_eval_each(ClewEval *eval, const ClewExpr *expr, const ClewValue *anchors, guint n,
                        ClewSink sink, gpointer data, GError **error) {
    clew_eval_slices(eval, expr, &(ClewFrame){.anchors = anchors, .n = n}, sink, data);
    return hand_over_error(eval, error);
}

gboolean clew_eval_nodes(ClewEval *eval, const ClewExpr *expr, const ClewTree *tree,
                         const ClewIdSet *anchors, ClewSink sink, gpointer data, GError **error) {
    enum { BATCH = 8 * LARGEST_SLICE };
    g_autofree ClewValue *batch = g_new(ClewValue, MIN(anchors->count, BATCH));
    guint32 node = clew_id_set_next(anchors, 0);
    for (guint32 done = 0; done < anchors->count;) {
        guint n = MIN(anchors->count - done, BATCH);
        for (guint i = 0; i < n; i++, node = clew_id_set_next(anchors, node + 1))
            batch[i] = clew_node(tree, node);
        if (!clew_progress_step(eval->context.progress, "Computing", (double)done / anchors->count,
                                error) ||
            !clew_eval_each(eval, expr, batch, n, sink, data, error))
            return FALSE;
        done += n;
    }
    return TRUE;
}
