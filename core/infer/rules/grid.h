/* The grid that ranks are laid out on, as their messages show it. The first axis varies fastest. */
#pragma once

#include "base/containers/bits.h"

enum { CLEW_MOST_AXES = 4 };

#define CLEW_AXIS_NAMES "xyzw"

/* So many messages go between a rank and a peer in one round. */
typedef struct {
    guint32 pid;
    guint32 peer;
    guint32 count;
} ClewLink;

typedef struct {
    guint32 n_procs;
    guint n_axes; /* 0 if there is no grid */
    guint32 length[CLEW_MOST_AXES];
    gboolean wraps[CLEW_MOST_AXES];
} ClewGrid;

/* Both take distinct links. */
ClewGrid clew_grid_find(guint32 n_procs, const GArray *links);

/* The grids of that kind that suit the links of a run of another size best, however badly. There
 * is at least one. Links cannot tell 4 x 1 from 1 x 4; such flat ones come last. */
GArray *clew_grid_resize(const ClewGrid *grid, guint32 n_procs, const GArray *links);

/* The rank that a move leads to, or CLEW_NONE beyond an edge. */
guint32 clew_grid_move(const ClewGrid *grid, guint32 pid, const gint8 *move);

/* Returns FALSE if the peer is more than two steps away on some axis. */
gboolean clew_grid_move_between(const ClewGrid *grid, guint32 pid, guint32 peer, gint8 *move);

/* On how many axes the rank lies at an edge. */
guint clew_grid_count_edges(const ClewGrid *grid, guint32 pid);
