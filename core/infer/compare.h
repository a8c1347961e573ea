/* Holds a rank's next events against what is expected of it, and gets past what differs. */
#pragma once

#include "infer/departure.h"
#include "infer/expect.h"

/* A lapse is a departure as the walk finds it, before it is put into words. */
typedef struct {
    ClewDepartureKind kind;
    guint32 pid;
    ClewEvent position; /* the rank's first event that may be affected, or its end */
    ClewEvent found;    /* an event, a pending call or CLEW_NONE */
    gboolean has_expected;
    ClewExpected expected;
    gboolean is_verbatim;           /* it has no place in the model */
    gboolean repeats_last;          /* it doubles the last event of the rank's round before */
    guint32 own_round;              /* of a loop of its habit, or CLEW_NONE */
    const ClewDismissal *dismissal; /* that the call which it is blocked in could take, or NULL */
    double seconds;                 /* that it took, and that were usual */
    double usual_seconds;
    /* The walk sets these. */
    ClewSpot spot;
    guint32 step;
    guint32 overall;
    guint32 n_repeats;
} ClewLapse;

/* What the ranks of one round share. */
typedef struct {
    guint32 number; /* among the rounds of its phase */
    /* By term, where all ranks have the same size in a round: their votes for it. */
    ClewMajority sizes[2 * CLEW_MOST_LETTERS];
    guint32 n_votes[2 * CLEW_MOST_LETTERS];
    gboolean has_voted;
} ClewRoundFacts;

/* One rank in one round. */
typedef struct {
    ClewExpecter *expecter;
    const ClewPhase *phase;
    guint32 pid;
    ClewEvent start;
    ClewEvent at;
    GArray *lapses;        /* those of this rank are added */
    ClewRoundFacts *round; /* NULL if the rank is held to an example or a habit */
    guint32 n_matched;
    guint32 n_similar;      /* with a wrong peer, tag or size */
    guint32 n_different;    /* missing or extra */
    gboolean is_broken_off; /* its events end where its habit cannot */
    gboolean is_lost;       /* it has no more events, or none that could be followed */
} ClewReading;

/* May reorder the groups of the list. */
void clew_compare_list(ClewReading *reading, ClewExpected *list, guint length);
void clew_compare_habit(ClewReading *reading, const ClewHabit *habit);

/* What the two above share. */

#define CLEW_NO_DIFFERENCE ((ClewDepartureKind)-1)

/* With `allows_races`, a wildcard receive may have got any message. */
ClewDepartureKind clew_difference(const ClewReading *reading, const ClewExpected *expected,
                                  const ClewDeed *found, gboolean allows_races);

/* At the reading's next event. `expected` may be NULL. */
ClewLapse *clew_reading_report(ClewReading *reading, ClewDepartureKind kind,
                               const ClewExpected *expected);

/* For a rank without more events. The first of the list is due, and the others follow. It
 * reports nothing if only the trace ends there. */
void clew_reading_report_end(ClewReading *reading, const ClewExpected *list, guint length);

/* For a rank of which no more is expected: reports if it has more, or comes to a bad end. */
void clew_reading_report_leftover(ClewReading *reading);

gboolean clew_repeats_previous(const ClewHistory *history, ClewEvent event);

/* Its first pending call that is no event, or CLEW_NONE. */
ClewEvent clew_blocking_call(const ClewHistory *history, guint32 pid);

/* The event at `at`; at the rank's end, its blocking call or CLEW_NONE. */
static inline ClewEvent clew_next_row(const ClewHistory *history, guint32 pid, ClewEvent at) {
    return at < history->first[pid + 1] ? at : clew_blocking_call(history, pid);
}
