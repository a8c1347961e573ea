/* Finds a row's communicator, and a rank's group in an inter-communicator, in constant time. */
#pragma once

#include "history/history.h"

typedef struct ClewCommIndex ClewCommIndex;

/* It takes time in proportion to the history's lists of members. Any thread may read it. */
ClewCommIndex *clew_comm_index_new(const ClewHistory *history);
void clew_comm_index_free(ClewCommIndex *index);

/* NULL where the trace lists no members for it. */
const ClewComm *clew_comm_index_find(const ClewCommIndex *index, ClewEvent row);

/* 0 or 1; CLEW_NONE unless `comm` is an inter-communicator that has the rank. It may be NULL. */
guint32 clew_comm_index_group(const ClewCommIndex *index, const ClewComm *comm, gint64 pid);

static inline gboolean clew_comm_is_inter(const ClewComm *comm) {
    return comm && comm->n_first_group > 0 && comm->n_first_group < comm->members->len;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewCommIndex, clew_comm_index_free)
