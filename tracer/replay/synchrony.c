#include "synchrony.h"

#include "mpi/yield.h"

#include <stdlib.h>
#include <string.h>

typedef struct Hold {
    struct Hold *next;
    MPI_Request barrier;
    MPI_Request collective;
} Hold;

static Hold *holds;

void clew_await_members(MPI_Comm comm) {
    MPI_Request barrier;
    if (clew_synchronises())
        clew_yielding_wait(PMPI_Ibarrier(comm, &barrier), &barrier, MPI_STATUS_IGNORE);
}

int clew_hold_collective(int error, MPI_Comm comm, MPI_Request *request) {
    MPI_Request barrier;
    if (error != MPI_SUCCESS || !clew_synchronises() ||
        PMPI_Ibarrier(comm, &barrier) != MPI_SUCCESS)
        return error;
    Hold *hold = clew_rank_allocate(sizeof *hold);
    pthread_mutex_lock(&clew_rank.lock);
    *hold = (Hold){holds, barrier, *request};
    __atomic_store_n(&holds, hold, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&clew_rank.lock);
    *request = barrier;
    return error;
}

/* All members have started it by now, so the wait is a short one. */
void clew_release_collective(MPI_Request barrier) {
    pthread_mutex_lock(&clew_rank.lock);
    Hold **link = &holds;
    while (*link && (*link)->barrier != barrier)
        link = &(*link)->next;
    Hold *hold = *link;
    if (hold)
        __atomic_store_n(link, hold->next, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&clew_rank.lock);
    if (hold)
        clew_yielding_wait(MPI_SUCCESS, &hold->collective, MPI_STATUS_IGNORE);
    free(hold);
}

ClewHeld clew_held_among(const MPI_Request *requests, int n) {
    if (!__atomic_load_n(&holds, __ATOMIC_RELAXED) || !requests || n <= 0)
        return (ClewHeld){0};
    size_t size = (size_t)n * sizeof(MPI_Request);
    return (ClewHeld){requests, memcpy(clew_rank_allocate(size), requests, size), n};
}

void clew_release_held(ClewHeld *held) {
    for (int i = 0; i < held->n; i++)
        if (held->requests[i] != held->before[i])
            clew_release_collective(held->before[i]);
    free(held->before);
}
