/* Plain bit arrays. */
#pragma once

#include "base/containers/ids.h"

/* There is always a word for the position one past the end. */
static inline gsize clew_bits_words(gsize n_bits) {
    return n_bits / 64 + 1;
}

static inline guint64 *clew_bits_new(gsize n_bits) {
    return g_new0(guint64, clew_bits_words(n_bits));
}

static inline gboolean clew_bits_get(const guint64 *bits, gsize i) {
    return (gboolean)(bits[i / 64] >> (i % 64) & 1);
}

static inline void clew_bits_set(guint64 *bits, gsize i) {
    bits[i / 64] |= (guint64)1 << (i % 64);
}

static inline void clew_bits_unset(guint64 *bits, gsize i) {
    bits[i / 64] &= ~((guint64)1 << (i % 64));
}

static inline void clew_bits_set_range(guint64 *bits, gsize from, gsize to) {
    for (; from < to && from % 64 != 0; from++)
        clew_bits_set(bits, from);
    for (; from + 64 <= to; from += 64)
        bits[from / 64] = G_MAXUINT64;
    for (; from < to; from++)
        clew_bits_set(bits, from);
}

static inline guint32 clew_lowest_bit(guint64 word) {
    return (guint32)__builtin_ctzll(word);
}

/* Sets of ids count bits all the time, and the first x86-64 processors lack the instruction. */
static inline guint32 clew_count_bits(guint64 word) {
#if defined __x86_64__ && !defined __POPCNT__
    if (G_LIKELY(__builtin_cpu_supports("popcnt"))) {
        __asm__ volatile("popcnt %0, %0" : "+r"(word) : : "cc");
        return (guint32)word;
    }
#endif
    return (guint32)__builtin_popcountll(word);
}

/* The ids below `limit` whose bits are set. */
GArray *clew_bits_list(const guint64 *bits, guint32 limit);
