/* Evaluates bound formulas, a column of anchors at a time. One ClewEval serves one thread. */
#pragma once

#include "sheet/sheet.h"

typedef struct ClewEval ClewEval;

/* Where a chain stands while its guards and counts are evaluated. */
typedef struct {
    guint32 pid;           /* or CLEW_NONE */
    const GArray *labels;  /* quarks */
    const ClewEvent *last; /* the event last taken under each, or CLEW_NONE */
} ClewChainPlace;

/* Gets each anchor in order. The value is gone when it returns. */
typedef gboolean (*ClewSink)(ClewValue anchor, ClewValue value, gpointer data, GError **error);

ClewEval *clew_eval_new(const ClewContext *context);
void clew_eval_free(ClewEval *eval);
void clew_eval_set_place(ClewEval *eval, ClewChainPlace place);

/* `anchor` may be nil. The value lasts until the next call. */
gboolean clew_eval_one(ClewEval *eval, const ClewExpr *expr, ClewValue anchor, ClewValue *value,
                       GError **error);
gboolean clew_eval_each(ClewEval *eval, const ClewExpr *expr, const ClewValue *anchors, guint n,
                        ClewSink sink, gpointer data, GError **error);
gboolean clew_eval_nodes(ClewEval *eval, const ClewExpr *expr, const ClewTree *tree,
                         const ClewIdSet *anchors, ClewSink sink, gpointer data, GError **error);

/* Adds a line for each name that gave nothing so far because it was asked in the wrong place. */
void clew_eval_add_hints(const ClewEval *eval, GPtrArray *hints);

/* Appends the values behind a condition that does not hold: "peer = 3, pid + 1 = 2". */
void clew_eval_explain(ClewEval *eval, const ClewExpr *expr, ClewValue anchor, GString *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewEval, clew_eval_free)
