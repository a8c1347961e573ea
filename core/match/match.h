/* Matches patterns against a history. */
#pragma once

#include "history/order/order.h"
#include "sheet/sheet.h"

typedef enum {
    CLEW_MATCH_SUCCEEDED,
    CLEW_MATCH_SEARCH_FAILURE,
    CLEW_MATCH_PRECEDES_FAILURE,
    CLEW_MATCH_PARALLELS_FAILURE,
    CLEW_MATCH_CHAIN_FAILURE,
} ClewMatchStatus;

/* Two nodes that are not in the order that their bracket asserts. */
typedef struct {
    guint32 first;
    guint32 second;
    ClewRelation relation;
} ClewOffence;

/* Immutable. */
typedef struct {
    ClewMatchStatus status;
    ClewStatement *statement; /* NULL for a ready-made tree */
    ClewTree *tree;           /* after a search failure, the partial one */
    GArray *offences;         /* the first few */
    GArray *witness;          /* events that run the wrong way in the first offence */
    GString *feedback;
    GString *verdict; /* the outcome in a plain sentence or two; empty for a matchchain */
    GArray *evidence; /* the rows that it speaks of, the one to look at first */
} ClewMatch;

/* Runs a bound match or matchchain statement. `available` has a bit for each event that is not
 * removed and lies between the cursors. */
ClewMatch *clew_match_run(const ClewContext *context, const ClewStatement *statement,
                          const guint64 *available, GError **error);

/* Lets a ready-made tree stand where a match does. */
ClewMatch *clew_match_new_ready_made(const ClewHistory *history, const ClewStoredTree *stored);
ClewMatch *clew_match_ref(const ClewMatch *match);
void clew_match_unref(ClewMatch *match);

/* Whether a node holds the events that a FIND passed over. */
static inline gboolean clew_is_skipped(const ClewTree *tree, guint32 node) {
    const ClewPattern *origin = clew_tree_kind(tree, node)->origin;
    return origin && origin->kind == CLEW_PATTERN_FIND;
}

/* "succeeded", "search failure" and so on. */
const char *clew_match_status_name(ClewMatchStatus status);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewMatch, clew_match_unref)
