/* An immutable set of ids that numbers its members, at 1.5 bits for each possible id. */
#pragma once

#include "base/containers/bits.h"

typedef struct {
    guint32 limit; /* every member is below it */
    guint32 count;
    guint64 *bits;
    guint32 *before; /* for each word, the members in earlier words */
} ClewIdSet;

/* Takes over `bits`, from clew_bits_new(limit). */
ClewIdSet *clew_id_set_new(guint64 *bits, guint32 limit);
ClewIdSet *clew_id_set_ref(const ClewIdSet *set);
void clew_id_set_unref(ClewIdSet *set);

static inline gboolean clew_id_set_has(const ClewIdSet *set, guint32 id) {
    return clew_bits_get(set->bits, id);
}

/* How many members are below `id`, which may be the limit. */
static inline guint32 clew_id_set_rank(const ClewIdSet *set, guint32 id) {
    guint64 below = set->bits[id / 64] & (((guint64)1 << (id % 64)) - 1);
    return set->before[id / 64] + clew_count_bits(below);
}

/* The member with `rank` members below it, or CLEW_NONE. */
guint32 clew_id_set_nth(const ClewIdSet *set, guint32 rank);

/* The first member from `id` on, or CLEW_NONE. */
static inline guint32 clew_id_set_next(const ClewIdSet *set, guint32 id) {
    guint64 rest = set->bits[id / 64] >> (id % 64);
    if (rest)
        return id + clew_lowest_bit(rest);
    guint32 next = (id / 64 + 1) * 64;
    if (next < set->limit && set->bits[next / 64])
        return next + clew_lowest_bit(set->bits[next / 64]);
    return clew_id_set_nth(set, clew_id_set_rank(set, id));
}

#define CLEW_FOREACH_NODE(id, set)                                                                 \
    for (guint32 id = clew_id_set_next(set, 0); (id) != CLEW_NONE;                                 \
         (id) = clew_id_set_next(set, (id) + 1))

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewIdSet, clew_id_set_unref)
