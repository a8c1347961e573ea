/* Which letter follows which, read as a program's flow of control: an order in which most steps go
 * forward, and the loops that the others close. */
#pragma once

#include "base/containers/flat-map.h"

typedef struct {
    ClewFlatMap nodes; /* by letter, numbered as they are first seen */
    ClewFlatMap steps;
    GArray *letters; /* by node */
    GPtrArray *next; /* by node: the nodes that have followed it */
} ClewFollows;

/* Places in an order, from `first` to `last`. */
typedef struct {
    guint32 first;
    guint32 last;
} ClewLoopSpan;

ClewFollows *clew_follows_new(void);
void clew_follows_free(ClewFollows *follows);

/* `previous` is CLEW_NONE at the start of a string. */
void clew_follows_add(ClewFollows *follows, guint32 previous, guint32 letter);

/* All letters, in reverse postorder. */
GArray *clew_follows_order(const ClewFollows *follows);

/* The loops of an order, as ClewLoopSpan that nest. An outer one comes before those within it. */
GArray *clew_follows_loops(const ClewFollows *follows, const GArray *order);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewFollows, clew_follows_free)
