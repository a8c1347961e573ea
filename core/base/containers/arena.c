#include "base/containers/arena.h"

#include "base/memory.h"

#include <string.h>

enum { SMALLEST_BLOCK = 1 << 10, LARGEST_SHARED_BLOCK = 1 << 20 };

/* A caller needs time to notice, so room for twice the growth is wanted. */
static void look_at_memory(ClewArena *arena, gsize size) {
    enum { BYTES_PER_LOOK = 64 << 20 };
    if (arena->used + size < arena->used_at_look + BYTES_PER_LOOK)
        return;
    arena->used_at_look = arena->used + size;
    arena->is_short = clew_memory_available() < 2 * (size + BYTES_PER_LOOK);
}

void clew_arena_grow(ClewArena *arena, gsize size) {
    look_at_memory(arena, size);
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
    arena->used = arena->used_at_look = 0;
    arena->is_short = FALSE;
}

void clew_arena_clear(ClewArena *arena) {
    g_slist_free_full(arena->blocks, g_free);
    *arena = (ClewArena){0};
}

gpointer clew_arena_copy(ClewArena *arena, gconstpointer data, gsize size) {
    gpointer copy = clew_arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}
