/* Programs that break no rule, though they look as if they did. */
#include "scenario.h"

#include <pthread.h>

enum { ROUNDS = 10 };

static void *copy_comm(void *comm) {
    MPI_Comm copy;
    MPI_Comm_dup(*(MPI_Comm *)comm, &copy);
    MPI_Comm_free(&copy);
    return NULL;
}

/* The ranks come to the two communicators in opposite orders, but each has a thread for either. */
static void threads_without_events(void) {
    MPI_Comm comms[2];
    MPI_Comm_dup(WORLD, &comms[0]);
    MPI_Comm_dup(WORLD, &comms[1]);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t thread;
        pthread_create(&thread, NULL, copy_comm, &comms[1 - rank % 2]);
        copy_comm(&comms[rank % 2]);
        pthread_join(thread, NULL);
    }
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"threads-without-events", threads_without_events, MPI_THREAD_MULTIPLE},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
