/* Plain bit arrays, and the other helpers for 32-bit ids. */
#pragma once

#include <glib.h>

/* No event, node or other id. */
#define CLEW_NONE G_MAXUINT32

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

static inline guint32 clew_count_bits(guint64 word) {
    return (guint32)__builtin_popcountll(word);
}

/* Folds `value` into `hash` so that every input bit affects every output bit. */
static inline guint64 clew_hash_mix(guint64 hash, guint64 value) {
    guint64 x = (hash * 0x9e3779b97f4a7c15U) + value + 0x632be59bd9b4e019U;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static inline GArray *clew_ids_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(guint32));
}

static inline void clew_ids_add(GArray *ids, guint32 id) {
    g_array_append_val(ids, id);
}

static inline guint32 clew_ids_get(const GArray *ids, gsize i) {
    return g_array_index(ids, guint32, i);
}

static inline gboolean clew_ids_contain(const GArray *ids, guint32 id) {
    for (guint i = 0; i < ids->len; i++)
        if (clew_ids_get(ids, i) == id)
            return TRUE;
    return FALSE;
}

#define CLEW_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int clew_compare_ids(gconstpointer a, gconstpointer b) {
    return CLEW_COMPARE(*(const guint32 *)a, *(const guint32 *)b);
}

void clew_ids_sort_unique(GArray *ids);

/* The ids below `limit` whose bits are set. */
GArray *clew_bits_list(const guint64 *bits, guint32 limit);
