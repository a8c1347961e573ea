/* The run in which every collective waits for all its members, as MPI allows. */
#pragma once

#include "turns.h"

static inline bool clew_synchronises(void) {
    return clew_rank.is_live && clew_rank.header->synchronises;
}

/* Before a blocking collective. */
void clew_await_members(MPI_Comm comm);

/* After an immediate one: the program gets a barrier's request in place of the collective's. */
int clew_hold_collective(int error, MPI_Comm comm, MPI_Request *request);

/* Around a call that may complete such barriers, whose collectives then have to follow. */
typedef struct {
    const MPI_Request *requests;
    MPI_Request *before; /* NULL if no collective is held */
    int n;
} ClewHeld;

ClewHeld clew_held_among(const MPI_Request *requests, int n);
void clew_release_held(ClewHeld *held);

/* For a barrier that was only seen to be complete. */
void clew_release_collective(MPI_Request barrier);
