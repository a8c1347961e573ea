/* The rows of a timeline. Each rank has one, and below it an unfolded rank has, for each track, one
 * for each frame of its stacks and one for its calls. */
#pragma once

#include "timeline/bars.h"

typedef struct {
    const ClewBars *bars;   /* may be NULL if none is unfolded */
    const GArray *unfolded; /* ranks, ascending; may be NULL */
    guint32 n_ranks;
} ClewRankLanes;

typedef struct {
    guint32 rank;
    guint32 track; /* CLEW_NONE in the rank's own lane */
    guint32 frame; /* from the outermost; CLEW_NONE in a lane of calls */
} ClewLane;

/* How many lanes unfolding a rank adds. That is none if it has one thread and no stacks. */
guint32 clew_count_inner_lanes(const ClewBars *bars, guint32 rank);

gboolean clew_lanes_are_unfolded(const ClewRankLanes *lanes, guint32 rank);

/* The number of a rank's own lane. For `n_ranks` it is the count of all lanes. */
guint32 clew_lane_of_rank(const ClewRankLanes *lanes, guint32 rank);

/* Past the end, it is the last rank's own. */
ClewLane clew_lane_at(const ClewRankLanes *lanes, guint32 number);
