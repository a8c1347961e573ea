/* Each scenario is correct, unless `bug` follows its name. They are for four ranks. */
#pragma once

#include "scenario.h"

static int bug;

/* Whether this rank is to make the mistake. */
static inline int errs(int culprit) {
    return bug && rank == culprit;
}

/* A mismatch may leave messages behind, so each gets a communicator of its own. */
static inline MPI_Comm fresh(void) {
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    return comm;
}

/* Between rank 0 and the other three. */
static inline MPI_Comm fresh_between(void) {
    MPI_Comm own;
    MPI_Comm between;
    MPI_Comm_split(WORLD, rank > 0, rank, &own);
    MPI_Intercomm_create(own, 0, WORLD, rank == 0, 7, &between);
    MPI_Comm_free(&own);
    return between;
}

static inline int run_twin(const Scenario *scenarios, int argc, char **argv) {
    bug = argc > 2;
    return run_scenario(scenarios, argc, argv);
}
