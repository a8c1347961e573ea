/* What the notes on waiting share. Times are seconds. */
#pragma once

#include "check/context.h"
#include "history/order/waits.h"

typedef struct {
    GArray *waits; /* ClewWait, in order; their `call` is CLEW_NONE in a trace without calls */
    double begin;  /* of its work, without starting and ending MPI; after `end` if it has none */
    double end;
} ClewRankTiming;

typedef struct {
    ClewCheckContext *context;
    ClewRankTiming *ranks;
    guint32 last; /* the rank that ends last */
    double span;  /* less the time for which calls are missing */
} ClewTiming;

ClewTiming clew_timing_measure(ClewCheckContext *context);
void clew_timing_clear(ClewTiming *timing);

/* For a trace without calls: the last member of each instance, and with those the event that one
 * can have waited for, or CLEW_NONE. */
ClewEvent *clew_find_last_arrivals(const ClewHistory *history);
ClewEvent clew_event_latecomer(const ClewHistory *history, const ClewEvent *last_arrivals,
                               ClewEvent event);

/* When the late partner came. */
double clew_timing_arrival(const ClewHistory *history, const ClewWait *wait);

/* Makes culprits of the ranks in order of their seconds, and names the first few with their shares.
 */
const char *clew_timing_blame(ClewDraft *draft, GHashTable *seconds_by_rank, double total);

void clew_timing_charge(GHashTable *seconds_by_rank, guint32 pid, double seconds);

/* Returns the events at which the path changes rank, from the last to the first. */
GArray *clew_charge_critical_path(const ClewTiming *timing, GHashTable *seconds_by_rank);

/* `turns` is NULL if the history is only the last part of the path. */
void clew_report_critical_path(const ClewTiming *timing, GHashTable *seconds_by_rank,
                               const GArray *turns);

/* Says nothing unless the rank takes that much longer than others in one stretch of code. */
void clew_say_slowest_stretch(ClewDraft *draft, guint32 pid, double least_seconds);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewTiming, clew_timing_clear)
