/* Holds a rank's next events against one round, and gets past what differs by the cheapest edits.
 */
#pragma once

#include "infer/compare/expect.h"

typedef struct {
    const ClewExpecter *expecter;
    ClewGuide guide;
    guint32 pid;
    guint32 at;
    guint32 n_ahead; /* expected events that a swap in the round before has dealt with */
    GArray *list;    /* room for ClewExpected */
    GArray *lapses;  /* those of this rank are added */

    guint32 n_edits;
    gboolean has_raced; /* a race has given it more or less to do than in the modelled run */
    gboolean is_lost;   /* its events have ended where more were due */
} ClewReading;

/* For a round whose events can be listed. With `is_strict` it stops at the first edit. */
void clew_read_list(ClewReading *reading, gboolean is_strict);

/* The same for a list that is made already. */
void clew_read_given_list(ClewReading *reading);

/* For any round: takes the next events of its family, up to a limit, and holds each to the
 * pattern's terms. */
void clew_read_loosely(ClewReading *reading, guint32 limit);

/* For the events from `first` on, which are those of the list: whether their requests were also
 * started in the expected order, and each just once. */
void clew_check_starts(ClewReading *reading, guint32 first);

/* At the reading's next event. `expected` may be NULL. */
ClewLapse *clew_reading_report(ClewReading *reading, ClewDiagnosticKind kind,
                               const ClewExpected *expected);

/* Whether the call at a position is the same as the one just before. */
gboolean clew_is_doubled(const ClewSpelling *spelling, guint32 pid, guint32 position);

static inline guint32 clew_reading_end(const ClewReading *reading) {
    return reading->expecter->spelling->first[reading->pid + 1];
}
