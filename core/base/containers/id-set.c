#include "base/containers/id-set.h"

ClewIdSet *clew_id_set_new(guint64 *bits, guint32 limit) {
    ClewIdSet *set = g_atomic_rc_box_new0(ClewIdSet);
    gsize n_words = clew_bits_words(limit);
    set->limit = limit;
    set->bits = bits;
    set->before = g_new(guint32, n_words);
    for (gsize i = 0; i < n_words; i++) {
        set->before[i] = set->count;
        set->count += clew_count_bits(bits[i]);
    }
    return set;
}

ClewIdSet *clew_id_set_ref(const ClewIdSet *set) {
    return g_atomic_rc_box_acquire((ClewIdSet *)set);
}

static void clear_set(gpointer data) {
    ClewIdSet *set = data;
    g_free(set->bits);
    g_free(set->before);
}

void clew_id_set_unref(ClewIdSet *set) {
    g_atomic_rc_box_release_full(set, clear_set);
}

guint32 clew_id_set_nth(const ClewIdSet *set, guint32 rank) {
    if (rank >= set->count)
        return CLEW_NONE;
    gsize low = 0;
    gsize high = clew_bits_words(set->limit);
    while (high - low > 1) {
        gsize middle = (low + high) / 2;
        if (set->before[middle] <= rank)
            low = middle;
        else
            high = middle;
    }
    guint64 word = set->bits[low];
    for (guint32 skip = rank - set->before[low]; skip > 0; skip--)
        word &= word - 1;
    return (guint32)(low * 64) + clew_lowest_bit(word);
}
