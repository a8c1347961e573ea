#include "history/one-sided/locks.h"

/* A lock on all is shared, and has the mailboxes of the rank CLEW_NONE. */
static ClewMailbox unlocks_of(ClewQuark window, guint32 target, gboolean is_exclusive) {
    return (ClewMailbox){window, target, CLEW_LOCK_PLACES_END - (is_exclusive ? 1 : 2)};
}

void clew_signal_holding(ClewSignals *signals, ClewLock lock, ClewEvent event, double time) {
    clew_signals_take(signals, unlocks_of(lock.window, lock.target, TRUE), event, time);
    if (!lock.is_exclusive)
        return;
    clew_signals_take(signals, unlocks_of(lock.window, lock.target, FALSE), event, time);
    clew_signals_take(signals, unlocks_of(lock.window, CLEW_NONE, FALSE), event, time);
}

void clew_signal_unlock(ClewSignals *signals, ClewLock lock, ClewEvent event, double time) {
    clew_signals_give(signals, unlocks_of(lock.window, lock.target, lock.is_exclusive), event,
                      time);
    if (lock.is_exclusive)
        clew_signals_give(signals, unlocks_of(lock.window, CLEW_NONE, TRUE), event, time);
}
