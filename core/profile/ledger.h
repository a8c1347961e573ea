/* Charges each moment that a thread of one rank spent in MPI to one call. */
#pragma once

#include "profile/profile.h"

typedef struct {
    guint32 keys[CLEW_N_PROFILE_KEYS];
    guint32 call; /* or event */
    guint32 thread;
    ClewEvent latecomer;
    double entry;
    ClewCost cost;
} ClewCharge;

typedef struct ClewLedger ClewLedger;

/* The rank has its cells and its time in MPI once the ledger is freed. */
ClewLedger *clew_ledger_new(const ClewHistory *history, const ClewProfileScope *scope,
                            ClewRankProfile *rank);
void clew_ledger_free(ClewLedger *ledger);

/* Takes the calls in the order of their entries. */
void clew_ledger_charge(ClewLedger *ledger, const ClewCharge *charge);

/* Adds the totals of dropped calls, of which none can be looked at. */
void clew_ledger_add(ClewLedger *ledger, const guint32 *keys, ClewCost cost);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewLedger, clew_ledger_free)
