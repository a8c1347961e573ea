/* Gives handles and addresses the small numbers by which the stream names them. */
#pragma once

#include "hints.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A handle is an integer in some MPIs and a pointer in others. */
#define CLEW_KEY(handle) ((uintptr_t)(handle))

typedef struct {
    uint8_t *counter; /* in the mapping; good during `epoch` */
    uint64_t epoch;
} ClewMiss;

typedef struct {
    int rank;
    int size;
    int n_peers; /* the size of the remote group, if there is one */
    int n_sources;
    int n_destinations;
    bool is_inter;
} ClewCommFacts;

typedef struct {
    uintptr_t key;
    const void *kind; /* the rest of the key; NULL in an empty slot */
    uint32_t number;
    bool is_defined;
    union {
        ClewMiss latest_miss;
        ClewCommFacts comm;
        struct {
            int64_t datatype_size;
            struct ClewLayout *layout; /* or NULL */
        };
        void *pointer;
    };
} ClewEntry;

typedef struct {
    ClewEntry *slots;
    size_t last_slot; /* one less than a power of two */
    size_t count;
    uint32_t n_numbers;
} ClewTable;

static inline size_t clew_table_hash(uintptr_t key, const void *kind) {
    return (size_t)(((key + (uintptr_t)kind) * 0x9e3779b97f4a7c15U) >> 32);
}

/* The key's entry, or the empty slot where it would go. The table has slots. */
static inline ClewEntry *clew_table_slot(const ClewTable *table, uintptr_t key, const void *kind) {
    for (size_t i = clew_table_hash(key, kind);; i++) {
        ClewEntry *slot = &table->slots[i & table->last_slot];
        if (CLEW_USUALLY(slot->key == key && slot->kind == kind) || !slot->kind)
            return slot;
    }
}

ClewEntry *clew_table_add(ClewTable *table, uintptr_t key, const void *kind);

/* Finds or adds an entry, which is good until the next is added. */
static inline ClewEntry *clew_table_get(ClewTable *table, uintptr_t key, const void *kind) {
    ClewEntry *entry = table->slots ? clew_table_slot(table, key, kind) : NULL;
    return entry && entry->kind ? entry : clew_table_add(table, key, kind);
}

/* A defined entry, or NULL. */
static inline const ClewEntry *clew_table_peek(const ClewTable *table, uintptr_t key,
                                               const void *kind) {
    const ClewEntry *entry = table->slots ? clew_table_slot(table, key, kind) : NULL;
    return entry && entry->is_defined ? entry : NULL;
}

static inline ClewEntry *clew_table_define(ClewTable *table, ClewEntry *entry) {
    entry->number = table->n_numbers++;
    entry->is_defined = true;
    return entry;
}

static inline uint64_t clew_hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

/* Folds text into a key. */
uint64_t clew_hash_text(uint64_t hash, const char *text);
