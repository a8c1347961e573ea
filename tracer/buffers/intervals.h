/* A set of buffers that finds those within some bounds: a treap by address, in which each node
 * knows the highest end below it. */
#pragma once

#include "buffers/layout.h"

typedef struct ClewInterval {
    ClewBuffer buffer;
    struct ClewInterval *children[2];
    uintptr_t highest;
} ClewInterval;

/* These return the new root. */
ClewInterval *clew_intervals_add(ClewInterval *root, ClewInterval *interval);
ClewInterval *clew_intervals_remove(ClewInterval *root, ClewInterval *interval);

/* What the root alone can tell. */
static inline bool clew_intervals_may_meet(const ClewInterval *root, uintptr_t low,
                                           uintptr_t high) {
    return root->highest > low && (root->children[0] || root->buffer.low < high);
}

/* Stops, and returns true, once `visit` does. */
bool clew_intervals_find(ClewInterval *root, uintptr_t low, uintptr_t high,
                         bool (*visit)(ClewInterval *interval, void *data), void *data);
