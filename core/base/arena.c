#include "base/arena.h"

#include "base/memory.h"

#include <string.h>

enum { SMALLEST_BLOCK = 1 << 10, LARGEST_SHARED_BLOCK = 1 << 20 };

void clew_arena_grow(ClewArena *arena, gsize size) {
    gsize usual = CLAMP(arena->block_size * 2, SMALLEST_BLOCK, LARGEST_SHARED_BLOCK);
    arena->block_size = arena->room = MAX(usual, size + 8);
    arena->next = clew_renew_large(char, NULL, arena->block_size);
    arena->blocks = g_slist_prepend(arena->blocks, arena->next);
}

void clew_arena_reset(ClewArena *arena) {
    if (!arena->blocks)
        return;
    g_slist_free_full(g_steal_pointer(&arena->blocks->next), g_free);
    arena->next = arena->blocks->data;
    arena->room = arena->block_size;
    arena->used = 0;
}

void clew_arena_clear(ClewArena *arena) {
    g_slist_free_full(arena->blocks, g_free);
    *arena = (ClewArena){0};
}

gpointer clew_arena_copy(ClewArena *arena, gconstpointer data, gsize size) {
    gpointer copy = clew_arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}
