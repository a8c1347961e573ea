#include "format/abridge/tables.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64, MOST_ELEMENTS = 1 << 30 };

void *clew_list_grow(void *at, uint32_t *capacity, size_t element_size, bool *has_failed) {
    uint32_t larger = *capacity + *capacity / 2 + FIRST_CAPACITY;
    void *moved = larger < MOST_ELEMENTS ? reallocarray(at, larger, element_size) : NULL;
    *has_failed |= !moved;
    *capacity = moved ? larger : *capacity;
    return moved ? moved : at;
}

static bool grow(ClewKeyMap *map) {
    ClewKeyMap larger = {.capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY};
    larger.slots =
        larger.capacity < MOST_ELEMENTS ? calloc(larger.capacity, sizeof *larger.slots) : NULL;
    if (!larger.slots)
        return false;
    for (uint32_t i = 0; i < map->capacity; i++)
        if (map->slots[i].is_used)
            *clew_key_map_slot(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    map->slots = larger.slots;
    map->capacity = larger.capacity;
    return true;
}

uint32_t *clew_key_map_add(ClewKeyMap *map, uint64_t first, uint64_t second, uint64_t third) {
    if (map->count >= map->capacity / 2 && !grow(map)) {
        map->has_failed = true;
        map->spare = 0;
        return &map->spare;
    }
    ClewKey key = {{first, second, third}};
    ClewKeySlot *slot = clew_key_map_slot(map, key);
    *slot = (ClewKeySlot){key, 0, true};
    map->count++;
    return &slot->value;
}

void clew_key_map_empty(ClewKeyMap *map) {
    if (map->capacity > FIRST_CAPACITY && map->count < map->capacity / 16) {
        free(map->slots);
        *map = (ClewKeyMap){0};
    } else if (map->count > 0) {
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    }
    map->count = 0;
    map->has_failed = false;
}
