/* A flat map from well-mixed 64-bit hashes to numbers. A zeroed map is empty. It is asked for
 * each event, where a GHashTable would need an allocation for each key. */
#pragma once

#include "base/containers/bits.h"
#include "base/containers/hash.h"

typedef struct {
    guint64 key;
    guint32 value;
    gboolean is_used;
} ClewFlatMapSlot;

typedef struct {
    ClewFlatMapSlot *slots;
    gsize capacity; /* 0 or a power of two */
    gsize count;
} ClewFlatMap;

/* Adds the key with `initial` if it is new. The pointer holds until the next call. */
guint32 *clew_flat_map_at(ClewFlatMap *map, guint64 key, guint32 initial);

/* CLEW_NONE for an unknown key. */
guint32 clew_flat_map_get(const ClewFlatMap *map, guint64 key);
void clew_flat_map_clear(ClewFlatMap *map);

static inline guint64 clew_hash_pair(guint32 a, guint32 b) {
    return clew_hash_mix(0, (guint64)a << 32 | b);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewFlatMap, clew_flat_map_clear)
