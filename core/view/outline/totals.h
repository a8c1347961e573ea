/* What the total of a column over any nodes is, as far as its field or formulas tell. */
#pragma once

#include "view/table.h"

typedef enum {
    CLEW_TOTAL_COMMON, /* no total: the value that all have, if they do */
    CLEW_TOTAL_SUM,
    CLEW_TOTAL_MAX,
    CLEW_TOTAL_MIN,
} ClewTotalKind;

typedef struct {
    const ClewTable *table;
    const ClewTableColumn *column;
    ClewTotalKind kind;
    gboolean excludes_below; /* a node's value does not hold those of the nodes below it */
    GPtrArray *terms;        /* private */
} ClewTotalRule;

/* A rule for each column. The table has to outlive them. */
GArray *clew_total_rules_new(const ClewTable *table);

/* Whether the column adds up that field of the events. */
gboolean clew_total_rule_sums(const ClewTotalRule *rule, const ClewTableColumn *field);

/* A node's own value. An event without one has its part in the total above it: its own wait, under
 * sum(wait(leaf)). */
ClewValue clew_total_rule_get(const ClewTotalRule *rule, guint32 node);

/* The same, or else the total of the nodes below, which takes a pass over them. */
ClewValue clew_total_rule_gather(const ClewTotalRule *rule, guint32 node);

/* It starts as zeros. */
typedef struct {
    ClewValue value;
    gboolean is_mixed; /* the values have no total */
} ClewSubtotal;

void clew_subtotal_add(ClewSubtotal *total, ClewTotalKind kind, ClewValue value);
