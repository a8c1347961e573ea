/* Which locks keep each other out, as mailboxes. */
#pragma once

#include "history/one-sided/signals.h"

/* A lock on one rank's part of a window, or on all for CLEW_NONE. */
typedef struct {
    ClewQuark window;
    guint32 target;
    gboolean is_exclusive;
} ClewLock;

static inline gboolean clew_locks_conflict(ClewLock a, ClewLock b) {
    return a.window == b.window && (a.is_exclusive || b.is_exclusive) &&
           (a.target == b.target || a.target == CLEW_NONE || b.target == CLEW_NONE);
}

/* Their mailboxes have places below this. */
#define CLEW_LOCK_PLACES_END (G_MININT64 + 2)

/* The event holds the lock by that time, or gives it up no sooner. */
void clew_signal_holding(ClewSignals *signals, ClewLock lock, ClewEvent event, double time);
void clew_signal_unlock(ClewSignals *signals, ClewLock lock, ClewEvent event, double time);
