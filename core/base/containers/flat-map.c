#include "base/containers/flat-map.h"

static ClewFlatMapSlot *find(const ClewFlatMap *map, guint64 key) {
    gsize i = key & (map->capacity - 1);
    while (map->slots[i].is_used && map->slots[i].key != key)
        i = (i + 1) & (map->capacity - 1);
    return &map->slots[i];
}

static void grow(ClewFlatMap *map) {
    g_auto(ClewFlatMap) old = *map;
    map->capacity = MAX(16, 2 * old.capacity);
    map->slots = g_new0(ClewFlatMapSlot, map->capacity);
    for (gsize i = 0; i < old.capacity; i++)
        if (old.slots[i].is_used)
            *find(map, old.slots[i].key) = old.slots[i];
}

guint32 *clew_flat_map_at(ClewFlatMap *map, guint64 key, guint32 initial) {
    if (2 * map->count >= map->capacity)
        grow(map);
    ClewFlatMapSlot *slot = find(map, key);
    if (!slot->is_used) {
        *slot = (ClewFlatMapSlot){key, initial, TRUE};
        map->count++;
    }
    return &slot->value;
}

guint32 clew_flat_map_get(const ClewFlatMap *map, guint64 key) {
    const ClewFlatMapSlot *slot = map->capacity ? find(map, key) : NULL;
    return slot && slot->is_used ? slot->value : CLEW_NONE;
}

void clew_flat_map_clear(ClewFlatMap *map) {
    g_free(map->slots);
    *map = (ClewFlatMap){0};
}
