#include "base/containers/skip-set.h"

void clew_skip_set_init(ClewSkipSet *set, guint64 *bits, guint32 limit) {
    set->limit = limit;
    set->levels[0] = bits;
    gsize n_words = clew_bits_words(limit);
    for (int level = 1; level < CLEW_SKIP_SET_LEVELS; level++) {
        set->levels[level] = clew_bits_new(n_words);
        for (gsize i = 0; i < n_words; i++)
            if (set->levels[level - 1][i])
                clew_bits_set(set->levels[level], i);
        n_words = clew_bits_words(n_words);
    }
}

void clew_skip_set_clear(ClewSkipSet *set) {
    for (int level = 0; level < CLEW_SKIP_SET_LEVELS; level++)
        g_clear_pointer(&set->levels[level], g_free);
}

void clew_skip_set_add(ClewSkipSet *set, guint32 id) {
    for (int level = 0; level < CLEW_SKIP_SET_LEVELS; level++, id /= 64) {
        gboolean was_empty = set->levels[level][id / 64] == 0;
        clew_bits_set(set->levels[level], id);
        if (!was_empty)
            return;
    }
}

void clew_skip_set_note_empty(ClewSkipSet *set, guint32 word) {
    guint32 id = word;
    for (int level = 1; level < CLEW_SKIP_SET_LEVELS; level++, id /= 64) {
        clew_bits_unset(set->levels[level], id);
        if (set->levels[level][id / 64])
            return;
    }
}

guint32 clew_skip_set_count(const ClewSkipSet *set) {
    guint32 count = 0;
    for (gsize i = 0; i < clew_bits_words(set->limit); i++)
        count += clew_count_bits(set->levels[0][i]);
    return count;
}

guint32 clew_skip_set_next_far(const ClewSkipSet *set, guint32 id) {
    for (int level = 1; level < CLEW_SKIP_SET_LEVELS; level++) {
        id = id / 64 + 1;
        guint64 rest = set->levels[level][id / 64] >> (id % 64);
        if (!rest)
            continue;
        id += clew_lowest_bit(rest);
        while (level-- > 0)
            id = id * 64 + clew_lowest_bit(set->levels[level][id]);
        return id;
    }
    return CLEW_NONE;
}
