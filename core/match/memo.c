#include "match/memo.h"

#include "base/containers/hash.h"

#include <string.h>

enum { SMALLEST_CAPACITY = 32 };

/* Stored places are one higher than the keys', which leaves 0 for a free slot. */
static ClewMemoKey *find_slot(const ClewMemo *memo, ClewMemoKey stored) {
    gsize i = clew_hash_mix(stored.context, (guint64)stored.place << 32 | stored.position);
    for (;; i++) {
        ClewMemoKey *slot = &memo->slots[i & (memo->capacity - 1)];
        if (slot->place == 0 || memcmp(slot, &stored, sizeof stored) == 0)
            return slot;
    }
}

gboolean clew_memo_has(const ClewMemo *memo, ClewMemoKey key) {
    key.place++;
    return memo->count > 0 && find_slot(memo, key)->place != 0;
}

static void grow(ClewMemo *memo) {
    g_autofree ClewMemoKey *old_slots = memo->slots;
    gsize old_capacity = memo->capacity;
    memo->capacity = MAX(old_capacity * 2, SMALLEST_CAPACITY);
    memo->slots = g_new0(ClewMemoKey, memo->capacity);
    for (gsize i = 0; i < old_capacity; i++)
        if (old_slots[i].place != 0)
            *find_slot(memo, old_slots[i]) = old_slots[i];
}

gboolean clew_memo_add(ClewMemo *memo, ClewMemoKey key) {
    key.place++;
    if (memo->count * 3 >= memo->capacity * 2)
        grow(memo);
    ClewMemoKey *slot = find_slot(memo, key);
    if (slot->place != 0)
        return FALSE;
    *slot = key;
    memo->count++;
    return TRUE;
}

void clew_memo_reset(ClewMemo *memo) {
    if (memo->capacity > SMALLEST_CAPACITY)
        clew_memo_clear(memo);
    else if (memo->count > 0)
        memset(memo->slots, 0, memo->capacity * sizeof *memo->slots);
    memo->count = 0;
}

void clew_memo_clear(ClewMemo *memo) {
    g_free(memo->slots);
    *memo = (ClewMemo){0};
}
