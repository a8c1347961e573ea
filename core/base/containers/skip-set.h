/* A changing set of ids that finds its next member in a few steps however long the gap. */
#pragma once

#include "base/containers/bits.h"

enum { CLEW_SKIP_SET_LEVELS = 6 }; /* 64^6 covers every id */

typedef struct {
    /* Level 0 holds the members; a bit above says that a word below is not zero. */
    guint64 *levels[CLEW_SKIP_SET_LEVELS];
    guint32 limit;
} ClewSkipSet;

/* Takes over `bits`, from clew_bits_new(limit). */
void clew_skip_set_init(ClewSkipSet *set, guint64 *bits, guint32 limit);
void clew_skip_set_clear(ClewSkipSet *set);

void clew_skip_set_add(ClewSkipSet *set, guint32 id);
void clew_skip_set_note_empty(ClewSkipSet *set, guint32 word);
guint32 clew_skip_set_count(const ClewSkipSet *set);
guint32 clew_skip_set_next_far(const ClewSkipSet *set, guint32 id);

static inline void clew_skip_set_remove(ClewSkipSet *set, guint32 id) {
    if (!(set->levels[0][id / 64] &= ~((guint64)1 << id % 64)))
        clew_skip_set_note_empty(set, id / 64);
}

static inline gboolean clew_skip_set_has(const ClewSkipSet *set, guint32 id) {
    return clew_bits_get(set->levels[0], id);
}

static inline void clew_skip_set_prefetch(const ClewSkipSet *set, guint32 id) {
    __builtin_prefetch(&set->levels[0][id / 64]);
}

/* The first member from `id` on, or CLEW_NONE. `id` may be the limit. */
static inline guint32 clew_skip_set_next(const ClewSkipSet *set, guint32 id) {
    guint64 rest = set->levels[0][id / 64] >> (id % 64);
    return rest ? id + clew_lowest_bit(rest) : clew_skip_set_next_far(set, id);
}
