/* Reads what the members of a collective have for each peer; see format/agreement-format.h.
 * A position is an index into a communicator's members, which has both groups if there are two. */
#pragma once

#include "history/history.h"

/* Equal parts for the peers at positions first..end-1. None is empty. */
typedef struct {
    guint32 way; /* as CLEW_SEGMENT_WAY, so the other end has `way ^ 1` */
    guint32 first;
    guint32 end;
    guint32 signature;
    gint64 bytes;
} ClewPartRun;

static inline gboolean clew_part_is_received(const ClewPartRun *run) {
    return run->way % 2 == 1;
}

typedef struct ClewPartLists ClewPartLists;

ClewPartLists *clew_part_lists_new(const ClewHistory *history);
void clew_part_lists_free(ClewPartLists *lists);

/* The number of a call's list, which it shares with the calls that repeat it; or CLEW_NONE. */
guint32 clew_part_lists_find(const ClewPartLists *lists, ClewCall call);

/* Appends a list's runs. Returns its rank's position, or CLEW_NONE if the list does not fit `comm`,
 * which is NULL for MPI_COMM_SELF. */
guint32 clew_part_lists_read(const ClewPartLists *lists, guint32 list, const ClewComm *comm,
                             GArray *runs);

/* The balances of lists add up to 0 if each part is alike at its two ends, and else all but never.
 */
guint64 clew_part_lists_balance(ClewPartLists *lists, guint32 list, const ClewComm *comm);
