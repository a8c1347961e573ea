/* Which letters come before which. A zeroed graph is empty. */
#pragma once

#include "base/bits.h"

enum { CLEW_GRAPH_LETTERS = 64 }; /* a set of them is a word */

typedef struct {
    guint64 letters;
    guint64 after[CLEW_GRAPH_LETTERS];
} ClewPrecedence;

/* `previous` may be CLEW_NONE. */
static inline void clew_precedence_add(ClewPrecedence *graph, guint32 previous, guint32 letter) {
    graph->letters |= (guint64)1 << letter;
    if (previous != CLEW_NONE)
        graph->after[previous] |= (guint64)1 << letter;
}

/* Fills `groups` with the sets of letters that lie on a cycle together, or alone, so that no edge
 * leads back to an earlier one. Lower letters come first where they can. Returns their number. */
guint clew_precedence_sort(const ClewPrecedence *graph, guint64 groups[CLEW_GRAPH_LETTERS]);
