/* The live requests and matched messages of a rank, by handle.
 *
 * A handle may stand for several: MPI gives one to all sends that complete at once, and gives a
 * freed one to another thread before the call that freed it has been recorded as left. */
#pragma once

#include "formats/stream/events.h"

enum { CLEW_MOST_OPERATIONS = 2 }; /* of one call or request: an exchange has two */

typedef struct ClewRequest {
    struct ClewRequest *older; /* with the same handle */
    guint64 serial;
    const ClewSite *site; /* that made it */
    ClewOperation *active[CLEW_MOST_OPERATIONS];
    gboolean is_persistent;
    ClewOperation *pattern; /* what each start of a persistent request copies, or NULL */
} ClewRequest;

typedef struct {
    GPtrArray *newest; /* by handle */
    guint64 count;     /* of all so far */
} ClewRequests;

void clew_requests_init(ClewRequests *requests);
void clew_requests_clear(ClewRequests *requests);

/* Reads a handle's number, of which each is at most one more than any before. */
guint32 clew_requests_read_handle(ClewRequests *requests, ClewBytes *body);

ClewRequest *clew_requests_add(ClewRequests *requests, guint32 handle);

/* The newest of the first `n_known` requests with this handle, or NULL. */
ClewRequest *clew_requests_find(const ClewRequests *requests, guint32 handle, guint64 n_known);
void clew_requests_remove(ClewRequests *requests, guint32 handle, ClewRequest *request);

void clew_operations_release(ClewOperation *operations[CLEW_MOST_OPERATIONS]);
