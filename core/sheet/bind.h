/* Gives each name in a statement's formulas the meaning that it has at this moment. */
#pragma once

#include "sheet/sheet.h"

typedef struct {
    const ClewHistory *history;
    GHashTable *definitions;
    const ClewSheet *sheet;
    const GPtrArray *trees; /* of the matches, each named by its root, oldest first */
    const ClewTree *tree;   /* that the anchors lie in, or NULL */
    ClewValue selection;    /* what `select` means, or nil */
    GArray *selects;        /* if not NULL, gets the ClewSpan of each `select` */
} ClewScope;

/* Binds one of the statement's formulas. A def's parameters are known in it. */
gboolean clew_bind_expr(const ClewScope *scope, ClewStatement *statement, ClewExpr *expr,
                        GError **error);

/* Binds a bare name that has to be an attribute. */
gboolean clew_bind_attribute(const ClewScope *scope, ClewStatement *statement, ClewExpr *expr,
                             GError **error);

/* Binds the guards and counts of the statement's pattern and filter. */
gboolean clew_bind_patterns(const ClewScope *scope, ClewStatement *statement, GError **error);
