#include "infer/tally.h"

static ClewTallySlot *find(const ClewTally *tally, guint64 key) {
    gsize i = key & (tally->capacity - 1);
    while (tally->slots[i].is_used && tally->slots[i].key != key)
        i = (i + 1) & (tally->capacity - 1);
    return &tally->slots[i];
}

static void grow(ClewTally *tally) {
    g_auto(ClewTally) old = *tally;
    tally->capacity = MAX(16, 2 * old.capacity);
    tally->slots = g_new0(ClewTallySlot, tally->capacity);
    for (gsize i = 0; i < old.capacity; i++)
        if (old.slots[i].is_used)
            *find(tally, old.slots[i].key) = old.slots[i];
}

guint32 *clew_tally_at(ClewTally *tally, guint64 key, guint32 initial) {
    if (2 * tally->count >= tally->capacity)
        grow(tally);
    ClewTallySlot *slot = find(tally, key);
    if (!slot->is_used) {
        *slot = (ClewTallySlot){key, initial, TRUE};
        tally->count++;
    }
    return &slot->value;
}

guint32 clew_tally_get(const ClewTally *tally, guint64 key) {
    const ClewTallySlot *slot = tally->capacity ? find(tally, key) : NULL;
    return slot && slot->is_used ? slot->value : CLEW_NONE;
}

void clew_tally_clear(ClewTally *tally) {
    g_free(tally->slots);
    *tally = (ClewTally){0};
}
