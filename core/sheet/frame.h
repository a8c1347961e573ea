/* The evaluator's inside, for the built-ins; private to this folder.
 * The first error sticks in `eval->error`, and from then on columns are NULL. */
#pragma once

#include "history/order/order.h"
#include "sheet/builtins.h"
#include "sheet/eval.h"
#include "tree/node.h"

/* Guards the C stack, in nested columns. A formula that waits for another takes that of many. */
enum { CLEW_MAX_EVAL_DEPTH = 4000, CLEW_DEPTH_OF_A_FORMULA = 10 };

typedef enum {
    CLEW_FRAME_TOP,
    CLEW_FRAME_SUBSET, /* some rows of its parent, as for one branch of an if */
    CLEW_FRAME_MAP,    /* the nodes that a where or map goes over */
    CLEW_FRAME_CALL,   /* the body of a def */
} ClewFrameKind;

/* The rows that are being evaluated together. */
struct ClewFrame {
    ClewFrameKind kind;
    const ClewValue *anchors;
    guint n;
    const ClewFrame *parent;
    const guint32 *parent_rows; /* of a subset or map */
    ClewValue **arguments;      /* of a call: a column for each parameter */
    gboolean with_siblings;     /* the anchor's own name means its siblings too */
};

typedef struct {
    const ClewTree *tree;
    ClewQuark name;
    const ClewIdSet *nodes;
} ClewNamedCache;

struct ClewEval {
    ClewContext context;
    ClewChainPlace place;
    ClewArena *arena; /* of the batch in progress */
    ClewArena own_arena;
    GError *error;
    guint depth;
    guint call_depth;
    guint calls;
    const ClewFormula *formula; /* being computed, or NULL */
    const ClewEval *reader;     /* that is waiting for it */
    GArray *misses;
    ClewOrder *order;
    GArray *scratch[2]; /* ids, for functions of one row */
    ClewNamedCache named[16];
    struct {
        const ClewExpr *expr;
        ClewValue parent;
        ClewValue result;
    } last_disjoint;
};

/* One application of a function to one row. */
struct ClewRowCall {
    ClewEval *eval;
    const ClewExpr *expr;
    ClewValue anchor;
    int variant;
};

/* A value for each row of the frame, which the caller may overwrite. */
ClewValue *clew_eval_column(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame);

/* Evaluates a top or map frame in slices, so that memory stays bounded whatever the rows need. */
gboolean clew_eval_slices(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame,
                          ClewSink sink, gpointer data);

ClewFrame clew_frame_subset(ClewEval *eval, const ClewFrame *frame, const guint32 *rows, guint n);

/* Finds the nearest enclosing frame of a kind, and the row there of each row here. */
const ClewFrame *clew_frame_find(ClewEval *eval, const ClewFrame *frame, ClewFrameKind kind,
                                 guint32 **rows);

/* Returns nil. */
ClewValue clew_eval_fail(ClewEval *eval, const ClewExpr *expr, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

gboolean clew_check_list_size(const ClewArena *arena, GError **error);
const ClewIdSet *clew_eval_named(ClewEval *eval, const ClewTree *tree, ClewQuark name);

static inline ClewValue *clew_eval_alloc(ClewEval *eval, gsize n) {
    return clew_arena_new(eval->arena, ClewValue, n);
}

static inline GArray *clew_eval_scratch(ClewEval *eval, guint which) {
    return g_array_set_size(eval->scratch[which], 0);
}

/* Records whether a name found anything; `asked` is a node where it did not. */
void clew_eval_note_lookup(ClewEval *eval, const ClewExpr *expr, gboolean found, ClewValue asked);
GArray *clew_misses_new(void);
void clew_eval_take_misses(ClewEval *eval, ClewEval *other);

/* Gives `formula` its values, with `eval` computing it. */
gboolean clew_formula_fill(ClewFormula *formula, ClewEval *eval, GError **error);

/* Computes a formula that `reader` needs and that is not ready. */
gboolean clew_formula_settle(ClewFormula *formula, const ClewEval *reader, GError **error);

ClewValue *clew_eval_operator(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame);
ClewValue *clew_eval_named_nodes(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame);
ClewValue *clew_eval_attribute(ClewEval *eval, const ClewExpr *expr, const ClewFrame *frame);
ClewValue clew_make_set(ClewRowCall *call, const ClewValue *args);
ClewValue clew_make_range(ClewRowCall *call, const ClewValue *args);
ClewValue clew_index_value(ClewRowCall *call, const ClewValue *args);

/* Applies a function of one or two single values element by element. */
ClewValue clew_each_element(ClewRowCall *call, ClewRowFunc func, ClewValue value);
ClewValue clew_each_pair(ClewRowCall *call, ClewRowFunc func, ClewValue a, ClewValue b);
gboolean clew_values_match(ClewEval *eval, ClewValue a, ClewValue b);

/* These fail the evaluation and return FALSE for a value of another kind, and quietly for nil. */
gboolean clew_need_number(ClewRowCall *call, ClewValue value);
gboolean clew_need_integer(ClewRowCall *call, ClewValue value, gint64 *integer);
gboolean clew_need_node(ClewRowCall *call, ClewValue value);
