/* Boyer and Moore's majority vote. */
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
