/* This rank's plan and report, and the communicators that replay keeps for itself. */
#pragma once

#include "format/plan-format.h"

#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>

typedef struct {
    const ClewPlanHeader *header; /* NULL in a process that is not replayed */
    const ClewPlanStep *steps;
    const ClewItem *items;
    ClewDebt *debts;
    const char (*names)[CLEW_CALL_NAME_BYTES];
    MPI_Request *requests; /* by their numbers in the plan */

    const char *folder;
    ClewRankReport *report;
    int report_file;

    bool is_live;     /* between MPI_Init and MPI_Finalize */
    MPI_Comm detour;  /* the world again, if there is a cut */
    MPI_Comm locks;   /* and again, if locks are kept in order */
    MPI_Comm silent;  /* this rank alone */
    MPI_Request idle; /* a receive on it that never completes */
    pthread_mutex_t lock;
} ClewRank;

/* On `silent`. Nothing is sent with the first. */
enum { CLEW_TAG_OF_NOTHING, CLEW_TAG_OF_COPY };

extern ClewRank clew_rank __attribute__((visibility("hidden")));

/* Returns false if this process has no part in a replay. */
bool clew_rank_open(int rank);

/* Whether the replay's folder has this file. Ends the process if the folder is gone. */
bool clew_rank_is_told(const char *name);

/* Lets MPI move what others wait for. A probe would not: MPICH looks no further than the
 * communicator if that has one member. */
static inline void clew_rank_make_progress(void) {
    PMPI_Request_get_status(clew_rank.idle, &(int){0}, MPI_STATUS_IGNORE);
}

/* Zeroed. Ends the process if there is no room. */
void *clew_rank_allocate(size_t size);
