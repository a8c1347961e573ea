/* The collective calls that make, set or free an object, or prepare a persistent collective.
 *
 * The history pairs most of them apart from the collectives that move data, and has no row for one
 * that failed, as a mismatch often makes them do. MPI has a single order for both kinds. */
#pragma once

#include "history/history.h"

/* A rank's part in a collective call. */
typedef struct {
    guint32 pid;
    ClewQuark object; /* that the call is collective over */
    ClewCall call;    /* that started it */
    ClewEvent row;    /* or CLEW_NONE */
} ClewMemberCall;

typedef struct ClewSetups ClewSetups;

ClewSetups *clew_setups_new(const ClewHistory *history);
void clew_setups_free(ClewSetups *setups);

gboolean clew_is_setup(const ClewHistory *history, ClewEvent row);

/* A rank's setups on one object are numbered in their order, with those that were dropped. This
 * tells how many come before a call, or with CLEW_NONE how many there are. */
guint64 clew_setups_count(const ClewSetups *setups, guint32 pid, ClewQuark object, ClewCall call);

/* The first that the history has from that number on, or NULL. It sets the number. */
const ClewMemberCall *clew_setups_find(const ClewSetups *setups, guint32 pid, ClewQuark object,
                                       guint64 *number);

/* Whether the rank's setups of a file cannot be numbered, since calls on it were dropped. */
gboolean clew_setups_are_lost(const ClewHistory *history, guint32 pid, const ClewComm *object);

/* Whether a collective call of the rank has failed on an object of that kind, and lost its turn. */
gboolean clew_setups_has_slipped(const ClewSetups *setups, guint32 pid, ClewObjectKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewSetups, clew_setups_free)
