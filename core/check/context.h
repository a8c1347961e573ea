/* What the checks share while they look at one history. */
#pragma once

#include "check/collectives/membership.h"
#include "check/messages/loose-ends.h"
#include "diagnostics/drafts.h"
#include "history/attributes.h"
#include "history/comm-index.h"
#include "history/dropped.h"

/* Where a process stands at the end of the trace. */
typedef enum {
    CLEW_RANK_UNKNOWN, /* it may have done anything since */
    CLEW_RANK_FINISHED,
    CLEW_RANK_DEAD,
    CLEW_RANK_OUTSIDE_MPI,
    CLEW_RANK_IN_CALL,
} ClewRankState;

/* A finding that explains why a collective hangs. */
typedef struct {
    ClewDraft *draft;
    gboolean is_fatal; /* it can never complete */
} ClewExplanation;

/* What the checks have found in all parts of a run so far. */
typedef struct {
    ClewDrafts *drafts;
    GHashTable *derailed; /* the draft that has put a communicator out of step, by its identity */
    struct ClewWaitTally *waits; /* NULL until waits are added up */
    gboolean has_nan_source;
} ClewFindingsSoFar;

typedef struct {
    const ClewHistory *history;
    gboolean is_followed; /* by a later part of its run */
    ClewFindingsSoFar *so_far;
    ClewWords words;
    ClewDrafts *drafts;
    ClewLooseEnds *loose_ends;
    ClewCommIndex *comms;
    ClewMembership *membership;
    GHashTable *explanations; /* ClewExplanation, by the index of an instance with pending calls */
    ClewDraft *fatal_truncation; /* of a receive that never returned, or NULL */
    guint32 truncated_rank;
    guint64 largest_untraced_transfer; /* in bytes */
    guint64 *n_calls_by_stack;         /* NULL until it is needed */
} ClewCheckContext;

ClewCheckContext *clew_check_context_new(const ClewHistory *history, ClewFindingsSoFar *so_far);
void clew_check_context_free(ClewCheckContext *context);

ClewRankState clew_rank_state(const ClewHistory *history, guint32 pid);

/* A rank may have run on after its trace stopped, and have left word of how and where it ended.
 * These take that in, which tells of hangs and crashes but of no single message. */
gboolean clew_ran_on_untraced(const ClewHistory *history, guint32 pid);
ClewFate clew_end_fate_of(const ClewHistory *history, guint32 pid);
ClewRankState clew_rank_end_state(const ClewHistory *history, guint32 pid);

/* FALSE where another tool left calls out, so that the rest may be out of step through no fault of
 * the program. */
gboolean clew_trusts_order(const ClewHistory *history);

/* Whether the row's communicator may reach processes of other jobs, which the trace lacks. */
gboolean clew_may_reach_strangers(const ClewCheckContext *context, ClewEvent row);

/* Of the threads that have called MPI, or only of those with a pending call. */
guint clew_count_threads(const ClewHistory *history, guint32 pid, gboolean only_pending);

/* Whether the run has come by the stack of `row` far less often than by that of `other`. Where two
 * calls are at odds and nothing else tells, that one is the odd one. */
gboolean clew_is_rarer(ClewCheckContext *context, ClewEvent row, ClewEvent other);

void clew_check_rules(ClewCheckContext *context);
void clew_check_one_sided(ClewCheckContext *context);
void clew_check_buffers(ClewCheckContext *context);
void clew_check_messages(ClewCheckContext *context);
void clew_check_requests(ClewCheckContext *context);
void clew_check_collectives(ClewCheckContext *context);
void clew_check_hangs(ClewCheckContext *context);
void clew_check_divergence(ClewCheckContext *context);
void clew_check_partings(ClewCheckContext *context);
void clew_check_profile(ClewCheckContext *context);
void clew_check_gaps(ClewCheckContext *context);
void clew_check_nans(ClewCheckContext *context);
void clew_check_buffering(ClewCheckContext *context);
void clew_check_races(ClewCheckContext *context);
void clew_check_waits(ClewCheckContext *context);
void clew_wait_tally_free(struct ClewWaitTally *tally);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewCheckContext, clew_check_context_free)
