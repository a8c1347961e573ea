/* Who waits for whom. A node is released once all, or any, of those that it waits for are. */
#pragma once

#include <glib.h>

typedef enum { CLEW_NEEDS_ALL, CLEW_NEEDS_ANY } ClewNeed;

typedef struct ClewWaitGraph ClewWaitGraph;

ClewWaitGraph *clew_wait_graph_new(void);
ClewWaitGraph *clew_wait_graph_copy(const ClewWaitGraph *graph);
void clew_wait_graph_free(ClewWaitGraph *graph);

/* Nodes count from 0. One that waits for nothing stays until it is released by hand. */
guint32 clew_wait_graph_add_node(ClewWaitGraph *graph, ClewNeed need);
void clew_wait_graph_add_edge(ClewWaitGraph *graph, guint32 waiter, guint32 awaited);

gboolean clew_wait_graph_is_released(const ClewWaitGraph *graph, guint32 node);

/* Appends the node and all that follow to `released`, which may be NULL. Call it only once all
 * edges are there. */
void clew_wait_graph_release(ClewWaitGraph *graph, guint32 node, GArray *released);

/* One that the node still waits for and that itself waits, or CLEW_NONE. It is `avoided` only if
 * there is no other. */
guint32 clew_wait_graph_pick(ClewWaitGraph *graph, guint32 node, guint32 avoided);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClewWaitGraph, clew_wait_graph_free)
