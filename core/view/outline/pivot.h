/* Nodes from all over a tree, gathered by their values in one or two columns, with totals. It is
 * immutable. */
#pragma once

#include "view/outline/totals.h"

enum { CLEW_MOST_KEYS = 2 };

typedef struct {
    ClewQuark keys[CLEW_MOST_KEYS]; /* columns, up to a 0 */
    ClewIdSet *nodes;               /* to gather; NULL if there are no keys */
} ClewGrouping;

typedef struct ClewGroup {
    struct ClewGroup *parent;
    ClewValue key;
    gboolean is_rest; /* it has all further keys, of which there are too many */
    guint32 index;
    guint depth;   /* 0 for the one that holds all */
    guint32 first; /* member, in the order of the tree */
    guint32 count;
    guint32 covered;       /* the end of the latest member that lies in no other */
    GArray *parts;         /* its members if it is innermost, else the indexes of its groups */
    ClewSubtotal totals[]; /* by rule */
} ClewGroup;

typedef struct {
    ClewTable *table;
    const ClewTableColumn *keys[CLEW_MOST_KEYS];
    guint n_keys;
    GPtrArray *rules; /* ClewTotalRule, of the columns that have been totalled */
    ClewIdSet *members;
    GPtrArray *groups; /* the first holds all */
    GHashTable *by_key;
    ClewColumn *gathered; /* by rule: the values of the members that are no leaves */
    double *largest;      /* by rule: the largest total of an outermost group */
} ClewPivot;

/* A node that `kept` holds only in part, or whose keys differ below it, is gathered in pieces.
 * `kept` may be NULL. The rules have to outlive the pivot. Returns NULL if the table lacks the
 * first key. */
ClewPivot *clew_pivot_new(const ClewTable *table, const ClewGrouping *grouping,
                          const ClewIdSet *kept, GPtrArray *rules);
ClewPivot *clew_pivot_ref(const ClewPivot *pivot);
void clew_pivot_unref(ClewPivot *pivot);

static inline const ClewGroup *clew_pivot_group(const ClewPivot *pivot, guint32 index) {
    return pivot->groups->pdata[index];
}

/* The innermost one. */
const ClewGroup *clew_pivot_group_of(const ClewPivot *pivot, guint32 member);

/* What a member adds to the total of a rule's column. */
ClewValue clew_pivot_get(const ClewPivot *pivot, guint rule, guint32 member);

/* The statement that groups by a column: all events for a field, and for an attribute the nodes of
 * the kind of `node`, or with CLEW_NONE its lowest ones. */
char *clew_phrase_group(const ClewTable *table, const ClewTableColumn *column, guint32 node);

/* What a partition stands for. The caller owns the nodes. */
ClewGrouping clew_grouping_of(const ClewTable *table, const ClewPartition *partition);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewPivot, clew_pivot_unref)
