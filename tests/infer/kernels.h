/* The usual kinds of MPI program, in the usual styles, for the simulator. */
#pragma once

#include "history/history.h"
#include "simulator.h"

typedef enum {
    STENCIL, /* along a line */
    HALO_2D,
    HALO_3D,
    RING,
    BUTTERFLY,
    FARM,
    TREE,
    WAVEFRONT,
    N_KERNELS,
} Kernel;

extern const char *const kernel_names[N_KERNELS];

typedef enum { TAG_ZERO, TAG_BY_DIRECTION, TAG_BY_ITERATION, N_TAGGINGS } Tagging;

typedef struct {
    Kernel kernel;
    int n_ranks; /* a power of two for a butterfly */
    int n_iterations;
    gboolean is_periodic;
    gboolean is_blocking; /* a shift at a time; on a ring, a token */
    gboolean has_wildcards;
    gboolean has_set_up; /* and shut-down */
    gboolean has_markers;
    gboolean sizes_vary; /* from one iteration to the next */
    Tagging tagging;
    int check_every; /* so many iterations end in an allreduce; 0 for none */
} Design;

Design random_design(GRand *random, Kernel kernel);
Program *make_program(Design design);

ClewHistory *run_design(Design design, Setting setting);
