/* What each pending call waits for, as a wait graph.
 *
 * The graph's first nodes are the ranks. Those of `blocks` follow, in the order of the history's
 * pending calls. */
#pragma once

#include "check/context.h"
#include "check/hangs/epoch-waits.h"
#include "check/hangs/wait-graph.h"

/* The ranks that a collective lacks, or that a wildcard could hear from. Blocks share these. */
typedef struct {
    GArray *ranks;
    GArray *finished; /* those of them that have finished */
    ClewNeed need;
    guint32 node;
    gboolean has_untraced;
} ClewParty;

typedef enum {
    CLEW_HOLD_NONE,  /* it can complete, or else its `unknown` is set */
    CLEW_HOLD_LOOSE, /* MPI may let it go without the others */
    CLEW_HOLD_FIRM,
} ClewHold;

/* What holds up one pending row. */
typedef struct {
    ClewEvent row;
    ClewHold hold;
    guint32 peer;           /* the one rank that it waits for, or else CLEW_NONE and... */
    const ClewParty *party; /* ...perhaps these */
    const ClewExplanation *explanation;
    gboolean is_untraced; /* it or what it waits for lies beyond the trace, so only time can tell */
    const char *unknown;  /* what may hold it though the trace shows no hold, in words; or NULL */
    ClewEvent lock;       /* of a one-sided row with a party: one that keeps it out */
} ClewBlock;

typedef struct {
    ClewCheckContext *context;
    ClewWaitGraph *graph;
    ClewWaitGraph *lasting; /* holds only what is certain to stay blocked; NULL until needed */
    GArray *blocks;
    GHashTable *parties;
    ClewRankState *states;  /* by rank */
    GHashTable *routes;     /* for near misses; NULL until one is weighed */
    ClewOpenEpochs *epochs; /* NULL until a one-sided call is met */
} ClewBlockage;

/* Nothing is released yet. */
ClewBlockage *clew_blockage_new(ClewCheckContext *context);
void clew_blockage_free(ClewBlockage *blockage);

/* NULL for another kind of node. */
const ClewBlock *clew_blockage_block(const ClewBlockage *blockage, guint32 node);

/* `pending` points into the history's pending calls. */
static inline guint32 clew_blockage_node_of(const ClewBlockage *blockage,
                                            const ClewEvent *pending) {
    const ClewHistory *history = blockage->context->history;
    return history->n_procs + (guint32)(pending - (const ClewEvent *)history->pending->data);
}

#define CLEW_FOREACH_BLOCK(block, node, blockage)                                                  \
    const ClewBlock *block;                                                                        \
    for (guint32 node = (blockage)->context->history->n_procs;                                     \
         ((block) = clew_blockage_block(blockage, node)); (node)++)

/* The function of the call that waits for a pending row. */
const ClewFunction *clew_waiting_function(const ClewHistory *history, ClewEvent row);

/* A send after tracing had stopped is no Write, but a stand-in with its peer and tag. */
gboolean clew_is_pending_send(const ClewHistory *history, ClewEvent row);

/* Releases a node, and adds the ranks that this frees to the draft as its victims. */
void clew_blockage_charge(ClewBlockage *blockage, guint32 node, ClewDraft *draft);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewBlockage, clew_blockage_free)
