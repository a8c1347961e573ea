/* Collects frames rank by rank, from a profile or from streams, and makes the tree `profile`. */
#pragma once

#include "history/stored-tree.h"

#define CLEW_STEP_SCALAR "step"
#define CLEW_RANK_SCALAR "mpi_rank"
#define CLEW_WALL_SCALAR "wall_step"

enum { CLEW_MAX_SCALARS = 1024, CLEW_MAX_REGION_DEPTH = 200 };

typedef struct ClewFrames ClewFrames;

ClewFrames *clew_frames_new(void);
void clew_frames_free(ClewFrames *frames);
guint clew_frames_count(const ClewFrames *frames);

/* Scalars go by position, and may be named at any time. A position without a name is left out. */
GArray *clew_frames_scalar_names(ClewFrames *frames);

/* NaN stands for no value. */
void clew_frames_add(ClewFrames *frames, const double *scalars, guint n_scalars);

/* Adds to the latest frame, in depth-first order. Those directly in the frame have depth 0. */
void clew_frames_add_region(ClewFrames *frames, guint depth, ClewQuark name, double inclusive,
                            double exclusive);

/* Gives the rank those frames that have none yet, and returns how many they are. */
guint clew_frames_end_rank(ClewFrames *frames, guint32 pid);

/* The tree's flaws are where a rank's steps do not ascend. */
ClewStoredTree *clew_frames_finish(ClewFrames *frames, ClewHistory *history);

/* Whether a scalar measures memory, so that 0 means it was not measured. */
gboolean clew_scalar_is_memory(const char *name);
