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
    gboolean ends_in_event;
    gboolean starts_with_event;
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
    ClewRequests requests;
    GHashTable *works; /* ClewWork, by ClewRequest */
} ClewTracker;

void clew_tracker_init(ClewTracker *tracker, ClewPlanner *planner, guint32 rank);
void clew_tracker_clear(ClewTracker *tracker);

/* Reads the handle that a call gave out, and returns the request's number in the plan. */
guint32 clew_tracker_keep(ClewTracker *tracker, const ClewWork *work, ClewBytes *results);

/* Takes over the work of a matching probe. */
ClewWork clew_tracker_take_matched(ClewTracker *tracker, const ClewOpenCall *call);

/* Adds the items of a call that starts, completes, cancels or frees requests. */
void clew_tracker_follow(ClewTracker *tracker, const ClewOpenCall *call, ClewBytes *results);

/* Makes a receive or probe take what it got. */
void clew_force_item(ClewRankPlanner *own, guint32 item, const ClewStatus *status);
