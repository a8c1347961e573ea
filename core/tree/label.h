/* Nodes in the words of the window. The language's own are in tree/node.h. */
#pragma once

#include "tree/tree.h"

/* "rank 3" for a proc, "MPI_Send to 3" or "halo: MPI_Send to 3" for an event, the program's own
 * name for a routine, and "step[2]" for the rest. */
char *clew_node_label(const ClewTree *tree, guint32 node);

/* Whether it is a `group`, which a bracket makes and the user has not named. */
gboolean clew_node_is_bracket(const ClewTree *tree, guint32 node);

/* "step[2] › rank 3 › MPI_Send to 4". The root and brackets are named only if they are the node. */
char *clew_node_path_label(const ClewTree *tree, guint32 node);

/* "MPI_Send to 3", for any row of a history. */
char *clew_event_label(const ClewHistory *history, ClewEvent row);
