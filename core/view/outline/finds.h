/* What a search finds in a tree: events, or the nodes of a ready-made tree by their words. */
#pragma once

#include "view/search.h"
#include "view/table.h"

ClewIdSet *clew_table_search(const ClewTable *table, const ClewSearch *search);

/* Those at or below a node. `finds` may be NULL. */
static inline guint32 clew_count_finds(const ClewIdSet *finds, const ClewTree *tree, guint32 node) {
    return finds ? clew_id_set_rank(finds, tree->end[node]) - clew_id_set_rank(finds, node) : 0;
}
