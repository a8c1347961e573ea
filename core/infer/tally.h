/* A flat map from well-mixed 64-bit hashes to numbers. A zeroed tally is empty. */
#pragma once

#include "base/bits.h"

typedef struct {
    guint64 key;
    guint32 value;
    gboolean is_used;
} ClewTallySlot;

typedef struct {
    ClewTallySlot *slots;
    gsize capacity; /* 0 or a power of two */
    gsize count;
} ClewTally;

/* Adds the key with `initial` if it is new. The pointer holds until the next call. */
guint32 *clew_tally_at(ClewTally *tally, guint64 key, guint32 initial);

/* CLEW_NONE for an unknown key. */
guint32 clew_tally_get(const ClewTally *tally, guint64 key);
void clew_tally_clear(ClewTally *tally);

static inline guint64 clew_hash_pair(guint32 a, guint32 b) {
    return clew_hash_mix(0, (guint64)a << 32 | b);
}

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
    majority->lead += majority->value == value ? 1 : G_MAXUINT32;
    return FALSE;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewTally, clew_tally_clear)
