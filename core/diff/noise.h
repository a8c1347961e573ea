/* What differs among good runs, such as timers, seeds and padding, and all that those feed. */
#pragma once

#include "diff/differences.h"

enum {
    CLEW_NOISE_CONFIRMED = 1 << 0, /* a second good run has data there */
    CLEW_NOISE_COUNT = 1 << 1,     /* one has events there that another lacks */
    CLEW_NOISE_SIZE = 1 << 2,
    CLEW_NOISE_GAVE = 1 << 3, /* the data differs */
    CLEW_NOISE_GOT = 1 << 4,
    CLEW_NOISE_REORDERED = 1 << 5, /* the result does, though all gave the same */
};

struct ClewNoise {
    const ClewDataPlaces *places; /* of the reference, which is one of the good runs */
    guint8 *flags;                /* by place */
    guint64 *is_unsteady; /* by event of the reference: its data differs in another good run */
    guint n_runs;
    gboolean trusts_one_run; /* at places that no other has */
};

ClewNoise *clew_noise_new(const ClewDataPlaces *reference, gboolean trusts_one_run);
void clew_noise_free(ClewNoise *noise);

/* From another good run's differences from the reference. */
void clew_noise_add(ClewNoise *noise, const ClewDifferences *differences);

/* Whether the good runs are no measure for what is given or got at a place. Where they differ at
 * all, the rest may agree by chance. */
gboolean clew_noise_covers(const ClewNoise *noise, guint32 place, gboolean is_got);

/* `place` may be CLEW_NONE. */
static inline gboolean clew_noise_has(const ClewNoise *noise, guint32 place, guint flags) {
    return place != CLEW_NONE && noise->flags[place] & flags;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewNoise, clew_noise_free)
