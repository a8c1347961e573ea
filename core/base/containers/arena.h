/* A bump allocator: many small objects that die together. A zeroed arena is empty. */
#pragma once

#include <glib.h>

typedef struct {
    GSList *blocks; /* newest first */
    char *next;
    gsize room;       /* left in the newest block */
    gsize block_size; /* of the newest block */
    gsize used;       /* handed out since the last reset */
    gsize used_at_look;
    gboolean is_short; /* it has grown large, and little memory is left */
} ClewArena;

void clew_arena_grow(ClewArena *arena, gsize size);

/* Forgets every object but keeps the newest block for reuse. */
void clew_arena_reset(ClewArena *arena);
void clew_arena_clear(ClewArena *arena);

/* Never NULL, and not zeroed. */
static inline gpointer clew_arena_alloc(ClewArena *arena, gsize size) {
    size = (size + 7) & ~(gsize)7;
    if (G_UNLIKELY(size >= arena->room))
        clew_arena_grow(arena, size);
    gpointer memory = arena->next;
    arena->next += size;
    arena->room -= size;
    arena->used += size;
    return memory;
}

gpointer clew_arena_copy(ClewArena *arena, gconstpointer data, gsize size);

#define clew_arena_new(arena, Type, count) ((Type *)clew_arena_alloc(arena, sizeof(Type) * (count)))

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClewArena, clew_arena_clear)
