/* What the notes on waiting share. */
#pragma once

#include "check/context.h"

typedef struct {
    ClewCheckContext *context;
    ClewEvent *last_arrivals; /* by instance */
    ClewEvent last;           /* the event that ends last */
    double span;              /* seconds */
} ClewTiming;

/* The partner that kept an event waiting, or CLEW_NONE. */
ClewEvent clew_timing_latecomer(const ClewTiming *timing, ClewEvent event);

/* Makes culprits of the ranks in order of their seconds, and names the first few with their shares.
 */
const char *clew_timing_blame(ClewDraft *draft, GHashTable *seconds_by_rank, double total);

void clew_timing_charge(GHashTable *seconds_by_rank, guint32 pid, double seconds);

void clew_report_critical_path(const ClewTiming *timing);
