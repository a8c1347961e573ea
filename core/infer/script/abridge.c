#include "infer/script/abridge.h"

#include <string.h>

enum { FEWEST_EVENTS = 50000, SHARE_OF_EACH_END = 32, FEWEST_ROUNDS = 8, LONGEST_SEAM = 1024 };

static guint64 context_of(const guint32 *letter) {
    return clew_hash_mix(clew_hash_pair(letter[-1], letter[0]), letter[1]);
}

/* Races could change the order from one round to the next. */
static gboolean is_strict(const ClewModel *model, guint32 letter) {
    const ClewPhase *phase = clew_phase(model, letter);
    return phase->regularity == CLEW_SAME_PEERS && !model->kin[phase->family].is_racy;
}

/* Whether each round between the two is strict, and occurs elsewhere with the same neighbours. */
static gboolean is_redundant(const ClewModel *model, guint32 from, guint32 to) {
    const guint32 *letters = &g_array_index(model->string, guint32, 0);
    g_auto(ClewFlatMap) contexts = {0};
    for (guint32 i = 1; i + 1 < model->string->len; i = i + 2 == from ? to + 1 : i + 1)
        clew_flat_map_at(&contexts, context_of(letters + i), 0);
    for (guint32 i = from - 1; i <= to; i++)
        if (clew_flat_map_get(&contexts, context_of(letters + i)) == CLEW_NONE ||
            !is_strict(model, letters[i]))
            return FALSE;
    return TRUE;
}

guint64 *clew_abridge_model(const ClewModel *model) {
    const guint32 *letters = &g_array_index(model->string, guint32, 0);
    guint32 length = MIN(model->string->len, model->n_whole);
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
    const ClewHistory *history = model->history;
    guint64 *kept = clew_bits_new(history->n_events);
    clew_bits_set_range(kept, 0, history->n_events);
    for (guint32 round = from; round < to; round++)
        CLEW_FOREACH_SHARE (share, &model->rounds, round)
            for (guint32 at = share->start; at < share->end; at++)
                clew_bits_unset(kept, model->spelling->rows[at]);
    return kept;
}
