/* What the halo example prints and writes. All ranks call these, and rank 0 does the writing. */
#pragma once

#include "halo-grid.h"

/* One rank's own seconds for one step. */
typedef struct {
    double wall;
    double communication;
} Timing;

/* These return false on rank 0 if the file cannot be written. */
bool report_placement(const Grid *grid, const char *path);
bool report_frames(const Timing *timings, int n_steps, const char *path);
