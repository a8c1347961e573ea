#include "infer/abridge.h"

#include "base/hash.h"

#include <string.h>

enum { FEWEST_EVENTS = 50000, SHARE_OF_EACH_END = 32, FEWEST_ROUNDS = 8, LONGEST_SEAM = 1024 };

/* Wildcards could change the order from one round to the next. */
static gboolean is_strict(const ClewPhase *phase) {
    for (guint i = 0; i < phase->terms->len; i++)
        if (clew_term_at(phase->terms, i)->sort->deed.is_wildcard)
            return FALSE;
    return phase->is_uniform;
}

static guint64 context_of(const guint32 *letter) {
    return clew_hash_mix(0, (letter[-1] * CLEW_MOST_LETTERS + letter[0]) * CLEW_MOST_LETTERS +
                                letter[1]);
}

/* Whether each round between the two is strict, and occurs elsewhere with the same neighbours. */
static gboolean is_redundant(const ClewModel *model, guint32 from, guint32 to) {
    const guint32 *letters = &g_array_index(model->string, guint32, 0);
    g_auto(ClewFlatMap) contexts = {0};
    guint64 used = 0;
    for (guint32 i = 1; i + 1 < model->string->len; i = i + 2 == from ? to + 1 : i + 1)
        clew_flat_map_at(&contexts, context_of(letters + i), 0);
    for (guint32 i = from - 1; i <= to; i++) {
        if (clew_flat_map_get(&contexts, context_of(letters + i)) == CLEW_NONE)
            return FALSE;
        used |= clew_bit(letters[i]);
    }
    for (; used; used &= used - 1)
        if (!is_strict(clew_model_phase(model, clew_lowest_bit(used))))
            return FALSE;
    return TRUE;
}

guint64 *clew_abridge(const ClewModel *model) {
    const guint32 *letters = &g_array_index(model->string, guint32, 0);
    guint32 length = model->string->len;
    guint32 from = MAX(length / SHARE_OF_EACH_END, FEWEST_ROUNDS);
    guint32 reach = MIN(from / 2, LONGEST_SEAM);
    if (model->history->n_events < FEWEST_EVENTS || length < 4 * from)
        return NULL;
    /* The ends have to join as if nothing were missing. */
    guint32 to = length - from;
    while (to > length - 2 * from &&
           memcmp(letters + from - reach, letters + to - reach, 2 * reach * sizeof *letters) != 0)
        to--;
    if (to == length - 2 * from || !is_redundant(model, from, to))
        return NULL;
    guint64 *kept = clew_bits_new(model->history->n_events);
    guint32 first = clew_round_at(&model->rounds, from)->first;
    guint32 end = clew_round_at(&model->rounds, to)->first;
    for (guint32 i = 0; i < model->rounds.shares->len; i = i + 1 == first ? end : i + 1)
        clew_bits_set_range(kept, clew_share_at(&model->rounds, i)->start,
                            clew_share_at(&model->rounds, i)->end);
    return kept;
}
