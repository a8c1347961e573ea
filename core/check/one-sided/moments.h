/* Places what a rank does between its events, such as a store, in the order of events. Where a call
 * that makes no event may pass order on by a message, it errs towards more order. */
#pragma once

#include "history/history.h"

typedef struct {
    const ClewHistory *history;
    guint8 *passes; /* by call site: whether it may take order from others, or give it to them */
    guint32 pid;    /* these two tell where the latest search ended */
    ClewEvent latest;
} ClewMoments;

ClewMoments clew_moments_new(const ClewHistory *history);
void clew_moments_clear(ClewMoments *moments);

/* The first event of the rank that a call from `call` on times. It may be past the rank's last. */
ClewEvent clew_first_event_from(ClewMoments *moments, guint32 pid, ClewCall call);

/* An event that all which follows the return of the call happens after, and one that all which
 * precedes its entry happens before; or CLEW_NONE. Then `is_unknown` is set if the rank may pass
 * order on there all the same. */
ClewEvent clew_event_before(ClewMoments *moments, guint32 pid, ClewCall call, gboolean *is_unknown);
ClewEvent clew_event_after(ClewMoments *moments, guint32 pid, ClewCall call, gboolean *is_unknown);

/* The calls that completed the requests of a rank's accesses. */
GHashTable *clew_list_requests(const ClewHistory *history, guint32 pid);

/* For the access that a call started; CLEW_NONE if none did. */
static inline ClewCall clew_request_end(GHashTable *requests, ClewCall start) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(requests, GUINT_TO_POINTER(start))) - 1;
}
