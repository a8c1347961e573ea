/* How long calls waited for other ranks. */
#pragma once

#include "history/history.h"

/* A call's wait lasts from its entry until the last of its partners began. */
typedef struct {
    ClewCall call;
    ClewEvent row;       /* the operation that it waited longest for */
    ClewEvent latecomer; /* that operation's partner, which need be no event either */
    gint64 nanoseconds;
} ClewWait;

/* Its entry if it is pending. */
static inline gint64 clew_call_end(const ClewCalls *calls, ClewCall call) {
    return clew_call_code(calls, CLEW_CALLS_ENTRY, call) +
           MAX(clew_call_code(calls, CLEW_CALLS_DURATION, call), 0);
}

/* Of a miss, only the first poll is timed. If a loop's polls came so fast that it can have done
 * little else, its last miss lasts until the next call, or without one until `last_seen`. Gives
 * those nanoseconds, and 0 for any other call. */
gint64 clew_calls_spin(const ClewCalls *calls, guint32 pid, ClewCall call, gint64 last_seen);

/* After it, a process has only polls that missed and calls that are open. */
ClewCall clew_calls_end_of_settled(const ClewCalls *calls, guint32 pid);

typedef struct ClewWaits ClewWaits;

ClewWaits *clew_waits_new(const ClewHistory *history);
void clew_waits_free(ClewWaits *waits);

/* Appends a ClewWait for each call of the process that waited, in order. A miss that spun
 * waits for what the next poll got. Any thread may call it. */
void clew_waits_list(const ClewWaits *waits, guint32 pid, GArray *list);

/* For a reader's finished history with calls. Of the events that have the times of one call, it
 * leaves one with that call's duration and wait: the Read whose partner came last. */
void clew_history_settle_waits(ClewHistory *history);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewWaits, clew_waits_free)
