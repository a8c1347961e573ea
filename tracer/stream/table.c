#include "stream/table.h"

#include "stream/writer.h"

#include <errno.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 64 };

static bool grow(ClewTable *table) {
    ClewTable old = *table;
    size_t capacity = old.slots ? (old.last_slot + 1) * 2 : FIRST_CAPACITY;
    ClewEntry *slots = calloc(capacity, sizeof *slots);
    if (!slots)
        return false;
    table->slots = slots;
    table->last_slot = capacity - 1;
    for (size_t i = 0; old.slots && i <= old.last_slot; i++)
        if (old.slots[i].kind)
            *clew_table_slot(table, old.slots[i].key, old.slots[i].kind) = old.slots[i];
    free(old.slots);
    return true;
}

ClewEntry *clew_table_add(ClewTable *table, uintptr_t key, const void *kind) {
    static ClewEntry spare;
    ClewEntry *entry = &spare;
    if ((table->slots && table->count * 2 <= table->last_slot) || grow(table))
        entry = clew_table_slot(table, key, kind);
    else
        clew_writer_give_up(ENOMEM);
    table->count++;
    *entry = (ClewEntry){.key = key, .kind = kind};
    return entry;
}

uint64_t clew_hash_text(uint64_t hash, const char *text) {
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    return hash;
}
