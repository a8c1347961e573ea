/* Lists and maps that cannot fail: for lack of memory they give a spare element, and say so. */
#pragma once

#include "format/bytes.h"

/* Element 0 stands for none. It is also the spare one. */
#define CLEW_LIST(Type)                                                                            \
    struct {                                                                                       \
        Type *at;                                                                                  \
        uint32_t count;                                                                            \
        uint32_t capacity;                                                                         \
    }

/* Returns where the list now is. It has not grown if `*has_failed` is set. */
void *clew_list_grow(void *at, uint32_t *capacity, size_t element_size, bool *has_failed);

/* The index of a new element, which is still to be filled in. */
#define CLEW_LIST_EXTEND(list, has_failed)                                                         \
    (__builtin_expect((list).count == (list).capacity, 0)                                          \
         ? (void)((list).at =                                                                      \
                      clew_list_grow((list).at, &(list).capacity, sizeof *(list).at, has_failed))  \
         : (void)0,                                                                                \
     (list).count < (list).capacity ? (list).count++ : 0)

typedef struct {
    uint64_t words[3];
} ClewKey;

typedef struct {
    ClewKey key;
    uint32_t value;
    bool is_used;
} ClewKeySlot;

typedef struct {
    ClewKeySlot *slots;
    uint32_t capacity; /* 0 or a power of two */
    uint32_t count;
    uint32_t spare;
    bool has_failed;
} ClewKeyMap;

static inline ClewKeySlot *clew_key_map_slot(const ClewKeyMap *map, ClewKey key) {
    uint64_t hash = key.words[0] * 0xff51afd7ed558ccdU + key.words[1] * 0xc4ceb9fe1a85ec53U +
                    key.words[2] * 0x9e3779b97f4a7c15U;
    for (uint64_t i = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U >> 32;; i++) {
        ClewKeySlot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->is_used ||
            (slot->key.words[0] == key.words[0] && slot->key.words[1] == key.words[1] &&
             slot->key.words[2] == key.words[2]))
            return slot;
    }
}

uint32_t *clew_key_map_add(ClewKeyMap *map, uint64_t first, uint64_t second, uint64_t third);

/* The key's value, which is 0 if the key is new. It stays in place until the next is added. */
static inline uint32_t *clew_key_map_at(ClewKeyMap *map, uint64_t first, uint64_t second,
                                        uint64_t third) {
    ClewKeySlot *slot =
        map->slots ? clew_key_map_slot(map, (ClewKey){{first, second, third}}) : NULL;
    return slot && slot->is_used ? &slot->value : clew_key_map_add(map, first, second, third);
}

/* A map that is large for what it holds gives its memory back. */
void clew_key_map_empty(ClewKeyMap *map);
