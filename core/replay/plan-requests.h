/* Follows a rank's requests, to tell each start what its completion learnt. */
#pragma once

#include "replay/planner.h"

typedef enum {
    CLEW_WORK_OTHER,
    CLEW_WORK_SEND,
    CLEW_WORK_RECEIVE,
    CLEW_WORK_BLIND, /* a receive whose status tells nothing */
    CLEW_WORK_COLLECTIVE,
} ClewWorkKind;

/* What a call starts, or each start of a persistent request. */
typedef struct {
    ClewWorkKind kind;
    gboolean is_persistent;
    gboolean is_partitioned;
    guint32 start;  /* the item, or CLEW_NONE while nothing is under way */
    guint32 cancel; /* the item, or CLEW_NONE */
    guint32 member; /* or CLEW_NONE */
    ClewMember pattern;
} ClewWork;

typedef struct {
    ClewPlanner *planner;
    ClewRankPlanner *own;
    GArray *works; /* ClewWork, by the number of its request - 1 */
} ClewTracker;

/* Returns `request`. */
guint32 clew_tracker_keep(const ClewTracker *tracker, guint32 request, const ClewWork *work);

/* Takes over the work of a matching probe. */
ClewWork clew_tracker_take_matched(const ClewTracker *tracker, const ClewPlannedCall *call);

/* Adds the items of a call that starts, completes, cancels or frees requests. */
void clew_tracker_follow(const ClewTracker *tracker, const ClewPlannedCall *call);

/* If the call makes the event, which may be CLEW_NONE: a send at the first item, others at the
 * last.
 */
void clew_tracker_place(const ClewTracker *tracker, const ClewPlannedCall *call, ClewEvent event,
                        guint32 first_item, guint32 last_item);

/* Makes a receive or probe take what it got. */
void clew_force_item(ClewRankPlanner *own, guint32 item, const ClewEnvelope *got);
