/* Works out order from who may have seen what: an event that takes from a mailbox follows all that
 * gave to it at an earlier time. A lock is such a mailbox, and so is the place of an atomic. */
#pragma once

#include "history/history.h"

typedef struct {
    ClewQuark window;
    guint32 rank;
    gint64 place; /* each user has its own meaning for this */
} ClewMailbox;

typedef struct ClewSignals ClewSignals;

ClewSignals *clew_signals_new(void);
void clew_signals_free(ClewSignals *signals);

/* Add the events of one rank in their order, each one's taking before its giving. */
void clew_signals_give(ClewSignals *signals, ClewMailbox mailbox, ClewEvent event, double time);
void clew_signals_take(ClewSignals *signals, ClewMailbox mailbox, ClewEvent event, double time);

/* Appends enough ClewEdge that all of that order follows from them. */
void clew_signals_list_edges(ClewSignals *signals, const ClewHistory *history, GArray *edges);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSignals, clew_signals_free)
