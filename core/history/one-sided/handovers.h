/* The order that epochs give between ranks. A handover is an edge between two one-sided events:
 *
 * - from a post to the complete of the epoch that it opens, and to its start if that came later;
 * - from a complete to its wait;
 * - from an unlock to the later locks that it had kept out;
 * - from a write to the later waits for that variable.
 *
 * They follow from the events' ops, peers and times, so no format has to store them. */
#pragma once

#include "history/history.h"

/* What the op of an O, or of a collective on a window or file, means. */
typedef struct {
    ClewQuark ops[16]; /* the latest, by a hash */
    const ClewFunction *functions[16];
} ClewOpCache;

static inline const ClewFunction *clew_cached_op(ClewOpCache *cache, ClewQuark op) {
    guint place = op % G_N_ELEMENTS(cache->ops);
    if (G_UNLIKELY(cache->ops[place] != op || !cache->functions[place])) {
        cache->ops[place] = op;
        cache->functions[place] = clew_function_of_op(op);
    }
    return cache->functions[place];
}

/* For a reader's finished history, once its times are on one axis. */
void clew_history_add_handovers(ClewHistory *history);

/* The first event that hands over to this one, or that it hands over to; or CLEW_NONE. */
ClewEvent clew_history_handed_from(const ClewHistory *history, ClewEvent event);
ClewEvent clew_history_handed_to(const ClewHistory *history, ClewEvent event);

/* A view of the history with further handovers, between any events, for questions of order alone.
 * It adds the history's own to `edges`, and lasts no longer than the history. */
ClewHistory *clew_history_with_edges(const ClewHistory *history, GArray *edges);
void clew_history_free_view(ClewHistory *view);
