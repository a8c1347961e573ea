/* A script that runs again makes every tree and plot anew. These find the old ones among them. */
#pragma once

#include "view/snapshot.h"

/* The node of `tree` with the same path as `node` has in `old`, or as much of it as is there. */
guint32 clew_counterpart_node(const ClewTree *tree, const ClewTree *old, guint32 node);

/* Closes the plots of a snapshot, not yet shared, that show what a closed one of `old` showed. */
void clew_counterparts_close(ClewSnapshot *snapshot, const ClewSnapshot *old);
