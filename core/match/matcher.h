/* One match in progress; private to this folder. The first error sticks in `error`. */
#pragma once

#include "match/machine.h"
#include "match/match.h"

enum { CLEW_MOST_OFFENCES = 11 };

/* A p-chain under one nesting of filters. */
typedef struct {
    const ClewStatement *definition;
    const ClewView *outer_view;
    const ClewView *view;
    ClewProgram *program;
    guint16 kind;
    guint32 number;
    guint64 *ranks;
    /* Of an onsome: the ranks worth trying. One that found nothing, and looked at no other process,
     * is left alone until its own events change. */
    ClewSkipSet awake;
    guint n_disturbances_seen;
} ClewPChain;

/* The failed attempt that the feedback describes. */
typedef struct {
    gboolean happened;
    ClewPChain *pchain; /* NULL for END */
    const ClewView *view;
    guint32 n_removed;
    guint32 n_chains;
    guint32 parent;
    ClewLoop outermost;
    ClewLoop innermost;
    /* The tree as it was then is the first `n_shared` nodes of today's, and then `lost`, reversed.
     * Nodes are copied only when the search takes them back. */
    guint32 n_shared;
    GArray *lost;
} ClewSetback;

typedef struct {
    guint16 kind;
    guint32 parent;
    guint32 subject;
} ClewLostNode;

typedef struct {
    ClewBracket bracket;
    guint32 node;
} ClewOrderClaim;

typedef struct {
    const ClewContext *context;
    ClewViews views;
    ClewTreeBuilder builder;
    ClewMachine *machine;
    guint16 proc_kind;
    GHashTable *pchains;
    GPtrArray *pchains_by_number; /* the subject of a p-chain's node is its number */
    guint64 *claimed;             /* by the chains accepted so far in one attempt */
    GArray *disturbances;         /* processes whose events were removed or put back */
    guint32 n_removed;
    guint32 n_remainder; /* of those, taken by a REMAINDER */
    GArray *claims;      /* ClewOrderClaim, in the order the brackets closed */
    /* While a FIND tries its pattern on one rank: that rank, else CLEW_NONE; and whether any
     * p-chain has been for it. */
    guint32 alone;
    gboolean has_part;
    ClewSetback setback;
    ClewLoop outermost;
    ClewLoop innermost;
    GString *cause;     /* of a failure or an early stop, as a clause of the verdict */
    ClewEvent obstacle; /* the row that shows it, or CLEW_NONE */
    guint64 tries;
    ClewArena arena; /* for what has to outlive the views */
    GError *error;
} ClewMatcher;

typedef struct {
    gboolean succeeded;
    guint32 n_chains; /* accepted and not empty */
} ClewAttempt;

/* How one rank fared in an attempt. */
typedef struct {
    guint32 pid;
    gboolean accepted;
    ClewChainOutcome outcome;
    ClewEvent shared; /* the event that it lost to an earlier rank, or CLEW_NONE */
} ClewRankResult;

typedef void (*ClewRankFunc)(const ClewRankResult *result, gpointer data);

GHashTable *clew_pchains_new(void);
ClewPChain *clew_matcher_pchain(ClewMatcher *matcher, const ClewStatement *definition,
                                const ClewView *outer_view);

/* Adds the p-chain's node and its accepted chains whether it succeeds or not, and removes nothing.
 * With `observe`, every rank is tried. */
ClewAttempt clew_matcher_attempt(ClewMatcher *matcher, ClewPChain *pchain, guint32 parent,
                                 ClewRankFunc observe, gpointer data);

/* The same for the rank that is alone. Returns FALSE only if it is needed, and has no chain. */
gboolean clew_matcher_attempt_alone(ClewMatcher *matcher, ClewPChain *pchain, guint32 parent);

/* Removes, or puts back, the events of the nodes from `first` on. */
void clew_matcher_remove(ClewMatcher *matcher, guint32 first);
void clew_matcher_put_back(ClewMatcher *matcher, guint32 first);

/* Searches for the statement's pt-chain under the root. */
gboolean clew_matcher_search(ClewMatcher *matcher, const ClewStatement *statement);

/* Brings the views back to where the setback began. After a failed search it rebuilds the tree of
 * that moment too. */
void clew_matcher_revisit_setback(ClewMatcher *matcher, gboolean rebuild_tree);

/* Appends detail lines on why the setback's attempt failed; with `keep`, its nodes stay. */
void clew_matcher_diagnose(ClewMatcher *matcher, gboolean keep, GString *out);

/* Appends detail lines on the repetitions within the latest p-chain's chains that stopped with
 * events left. The views are of no more use afterwards. */
void clew_matcher_diagnose_short_chains(ClewMatcher *matcher, GString *out);

/* Appends detail lines on why a chain failed on one process. `definition` holds its pattern. */
void clew_matcher_diagnose_chain(ClewMatcher *matcher, const ClewStatement *definition,
                                 const ClewProgram *program, const ClewView *view, guint32 pid,
                                 const ClewMismatch *mismatch, GString *out);

/* "Expecting an R but encountered a W." */
void clew_mismatch_append_verdict(GString *out, const ClewHistory *history,
                                  const ClewMismatch *mismatch);

/* "after the W at permute.c:41, expected R; blocked in MPI_Recv at permute.c:42" */
void clew_mismatch_append_reason(GString *out, const ClewHistory *history,
                                 const ClewMismatch *mismatch, guint32 pid);

/* "R or W[tag == 1]" */
void clew_mismatch_append_wanted(GString *out, const ClewMismatch *mismatch);

/* Makes a mismatch, which `n_ranks` share, the cause. `reason` tells of one that expects no event,
 * and is NULL for an event that is left at the end. */
void clew_matcher_blame(ClewMatcher *matcher, const ClewMismatch *mismatch, guint32 pid,
                        const char *reason, guint n_ranks);
void clew_matcher_word_verdict(const ClewMatcher *matcher, ClewMatch *match);

/* Checks the claims on the finished tree; sets the status, offences and witness. */
gboolean clew_match_check_order(ClewMatch *match, const GArray *claims,
                                const ClewProgress *progress, GError **error);
void clew_match_append_offence(GString *out, const ClewMatch *match, guint index);
void clew_match_append_order_details(GString *out, const ClewMatch *match);
