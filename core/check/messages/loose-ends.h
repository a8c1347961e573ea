/* The sends that no Read took, matched as MPI would with the receives that never completed. */
#pragma once

#include "history/history.h"

typedef struct {
    GArray *unread;     /* every Write without a Read, but for a dropped one; ascending */
    GHashTable *taken;  /* those that a pending Read or an open request matches */
    GHashTable *offers; /* by pending Read: that Write */
} ClewLooseEnds;

ClewLooseEnds *clew_loose_ends_new(const ClewHistory *history);
void clew_loose_ends_free(ClewLooseEnds *ends);

static inline gboolean clew_loose_end_is_taken(const ClewLooseEnds *ends, ClewEvent send) {
    return g_hash_table_contains(ends->taken, GUINT_TO_POINTER(send));
}

/* The Write that a pending Read matches, or CLEW_NONE. */
ClewEvent clew_loose_ends_offer(const ClewLooseEnds *ends, ClewEvent receive);

/* Whether it receives a point-to-point message, or is a pending call that would. */
gboolean clew_is_receive(const ClewHistory *history, ClewEvent row);
