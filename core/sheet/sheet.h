/* The computed attributes of every tree. A sheet is immutable: a change makes a new one that
 * shares the columns it does not touch. */
#pragma once

#include "base/progress.h"
#include "lang/ast.h"
#include "tree/tree.h"

typedef enum { CLEW_FORMULA_STALE, CLEW_FORMULA_RUNNING, CLEW_FORMULA_READY } ClewFormulaState;

/* One attribute on some nodes of one tree. Formulas of one name never share a node. */
typedef struct {
    ClewQuark name;
    ClewStatement *statement; /* the compute */
    ClewTree *tree;
    ClewIdSet *anchors;
    ClewColumn values;      /* by rank among the anchors */
    ClewFormulaState state; /* always READY in a sheet that has been returned */
} ClewFormula;

typedef struct {
    GPtrArray *formulas; /* in the order they were first computed */
} ClewSheet;

/* What a formula can see. */
typedef struct {
    const ClewHistory *history;
    const ClewSheet *sheet;
    const ClewProgress *progress;
} ClewContext;

ClewSheet *clew_sheet_new(void);
ClewSheet *clew_sheet_ref(const ClewSheet *sheet);
void clew_sheet_unref(ClewSheet *sheet);

/* Adds or replaces a formula and brings all that depend on it up to date. `hints` gets lines about
 * attributes that were asked of the wrong nodes, and `changed` the quarks of those recomputed. */
ClewSheet *clew_sheet_compute(const ClewContext *context, const ClewStatement *statement,
                              const ClewTree *tree, const ClewIdSet *anchors, GPtrArray *hints,
                              GArray *changed, GError **error);

ClewSheet *clew_sheet_drop(const ClewSheet *sheet, ClewQuark name, GError **error);

/* Without the formulas on a tree that is going away, unless a formula elsewhere needs them. */
ClewSheet *clew_sheet_forget_tree(const ClewSheet *sheet, const ClewTree *tree);

gboolean clew_sheet_has(const ClewSheet *sheet, ClewQuark name);

/* The formulas of one name on one tree. */
GPtrArray *clew_sheet_find(const ClewSheet *sheet, const ClewTree *tree, ClewQuark name);

/* The nodes on which it is computed or stored. */
ClewIdSet *clew_sheet_find_holders(const ClewSheet *sheet, const ClewTree *tree, ClewQuark name);

static inline ClewValue clew_formula_get(const ClewFormula *formula, guint32 anchor) {
    return clew_column_get(&formula->values, clew_id_set_rank(formula->anchors, anchor));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSheet, clew_sheet_unref)
