/* A test program is a list of scenarios, of which its first argument names one.
 *
 * The program knows the truth about its messages: each carries a number of its own, which the
 * sender notes as an event "sent" before sending it, and the receiver as "got" on receiving it. */
#pragma once

#include "clew.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

typedef struct {
    const char *name;
    void (*run)(void);
    int thread_level;
} Scenario;

static int rank, size, left, right;

/* Aborts with the line as its code. */
#define EXPECT(condition) ((void)((condition) || MPI_Abort(WORLD, __LINE__)))

static inline int new_id(void) {
    static int count;
    int id = rank * 1000000 + __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
    clew_event("sent", CLEW_INT("id", id));
    return id;
}

static inline void got(int id) {
    clew_event("got", CLEW_INT("id", id));
}

static inline void send_id(int to, int tag, MPI_Comm comm) {
    int id = new_id();
    MPI_Send(&id, 1, MPI_INT, to, tag, comm);
}

static inline void receive_id(int from, int tag, MPI_Comm comm) {
    int id[2];
    MPI_Recv(id, 2, MPI_INT, from, tag, comm, MPI_STATUS_IGNORE);
    got(*id);
}

static inline int run_scenario(const Scenario *scenario, int argc, char **argv) {
    while (scenario->name && (argc < 2 || strcmp(scenario->name, argv[1]) != 0))
        scenario++;
    if (!scenario->name)
        return 2;
    MPI_Init_thread(&argc, &argv, scenario->thread_level, &(int){0});
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    scenario->run();
    MPI_Finalize();
    return 0;
}
