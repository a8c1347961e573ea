/* What the checks share while they look at one history. */
#pragma once

#include "check/drafts.h"
#include "check/loose-ends.h"
#include "check/rosters.h"
#include "history/ledger.h"

/* Where a process stands at the end of the trace. */
typedef enum {
    CLEW_STANCE_UNKNOWN, /* it may have done anything since */
    CLEW_STANCE_FINISHED,
    CLEW_STANCE_DEAD,
    CLEW_STANCE_OUTSIDE_MPI,
    CLEW_STANCE_IN_CALL,
} ClewStance;

/* A finding that explains why a collective hangs. */
typedef struct {
    ClewDraft *draft;
    gboolean is_fatal; /* it can never complete */
} ClewExplanation;

typedef struct {
    const ClewHistory *history;
    ClewWords words;
    ClewDrafts *drafts;
    ClewLooseEnds *loose_ends;
    ClewRosters *rosters;
    GHashTable *explanations;    /* ClewExplanation, by the index of a hub with pending calls */
    ClewDraft *fatal_truncation; /* of a receive that never returned, or NULL */
    guint32 truncated_rank;
    guint64 largest_untraced_transfer; /* in bytes */
} ClewInquiry;

ClewInquiry *clew_inquiry_new(const ClewHistory *history);
void clew_inquiry_free(ClewInquiry *inquiry);

ClewStance clew_stance_of(const ClewHistory *history, guint32 pid);

/* A rank may have run on after its trace stopped, and have left word of how and where it ended.
 * These take that in, which tells of hangs and crashes but of no single message. */
gboolean clew_ran_on_untraced(const ClewHistory *history, guint32 pid);
ClewFate clew_end_fate_of(const ClewHistory *history, guint32 pid);
ClewStance clew_end_stance_of(const ClewHistory *history, guint32 pid);

/* FALSE where another tool left calls out, so that the rest may be out of step through no fault of
 * the program. */
gboolean clew_trusts_order(const ClewHistory *history);

/* Whether the row's communicator may reach processes of other jobs, which the trace lacks. */
gboolean clew_may_reach_strangers(const ClewHistory *history, ClewEvent row);

/* Of the threads that have an event or a pending call. */
guint clew_count_threads(const ClewHistory *history, guint32 pid, gboolean only_pending);

void clew_check_messages(ClewInquiry *inquiry);
void clew_check_collectives(ClewInquiry *inquiry);
void clew_check_hangs(ClewInquiry *inquiry);
void clew_check_profile(ClewInquiry *inquiry);
void clew_check_gaps(ClewInquiry *inquiry);
void clew_check_buffering(ClewInquiry *inquiry);
void clew_check_races(ClewInquiry *inquiry);
void clew_check_waits(ClewInquiry *inquiry);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewInquiry, clew_inquiry_free)
