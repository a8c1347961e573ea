#pragma once

#include <glib.h>

/* Folds `value` into `hash` so that every input bit affects every output bit. */
static inline guint64 clew_hash_mix(guint64 hash, guint64 value) {
    guint64 x = (hash * 0x9e3779b97f4a7c15U) + value + 0x632be59bd9b4e019U;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}
