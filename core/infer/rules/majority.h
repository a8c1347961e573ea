/* Boyer and Moore's majority vote, and what counts as most or few. */
#pragma once

#include <glib.h>

/* Finds in one pass the value that more than half of the votes are for, if there is one. */
typedef struct {
    gint64 value;
    guint32 lead;
} ClewMajority;

/* Returns whether the vote made `value` the new candidate. */
static inline gboolean clew_majority_vote(ClewMajority *majority, gint64 value) {
    if (majority->lead == 0) {
        *majority = (ClewMajority){value, 1};
        return TRUE;
    }
    majority->lead = majority->value == value ? majority->lead + 1 : majority->lead - 1;
    return FALSE;
}

/* Whether about two thirds of at least three votes are for the value. */
static inline gboolean clew_majority_is_clear(ClewMajority majority, guint32 n_votes) {
    return n_votes > 2 && 3 * (guint64)majority.lead >= n_votes;
}

/* How many of `count` may depart from a rule and be its exceptions. */
static inline guint64 clew_few_of(guint64 count) {
    return count / 8;
}

/* The same, but one of six is still few: a small run has to be able to show a fault. */
static inline guint32 clew_few_ranks_of(guint32 count) {
    return (guint32)clew_few_of((guint64)count + 2);
}
