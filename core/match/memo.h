/* A set of search states, in one flat table. A zeroed memo is empty. */
#pragma once

#include <glib.h>

/* `context` is a hash of the rest of the state. Only states that agree in the two exact fields can
 * be confused, and they are too few for 64 bits to collide. */
typedef struct {
    guint32 place;
    guint32 position;
    guint64 context;
} ClewMemoKey;

typedef struct {
    ClewMemoKey *slots;
    gsize capacity; /* 0 or a power of two */
    gsize count;
} ClewMemo;

gboolean clew_memo_has(const ClewMemo *memo, ClewMemoKey key);

/* Returns whether the key is new. */
gboolean clew_memo_add(ClewMemo *memo, ClewMemoKey key);
void clew_memo_reset(ClewMemo *memo);
void clew_memo_clear(ClewMemo *memo);
