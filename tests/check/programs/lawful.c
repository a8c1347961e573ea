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

/* The ranks' parts interleave, so that MPI exchanges data for each write. */
static void overlapping_file_collectives(void) {
    int values[ROUNDS][ROUNDS] = {0};
    MPI_Request requests[ROUNDS];
    MPI_Status statuses[ROUNDS];
    MPI_Datatype stripes;
    MPI_File file;
    MPI_Type_create_resized(MPI_INT, 0, size * (MPI_Aint)sizeof(int), &stripes);
    MPI_Type_commit(&stripes);
    MPI_File_open(WORLD, "stripes", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    MPI_File_set_view(file, rank * (MPI_Offset)sizeof(int), MPI_INT, stripes, "native",
                      MPI_INFO_NULL);
    for (int i = 0; i < ROUNDS; i++)
        MPI_File_iwrite_all(file, values[i], ROUNDS, MPI_INT, &requests[i]);
    MPI_Waitall(ROUNDS, requests, statuses);
    MPI_File_close(&file);
    MPI_Type_free(&stripes);
}

/* MPI may give both sends one handle, since each is complete at once. */
static void waits_in_turn(void) {
    MPI_Request requests[2];
    int got;
    for (int i = 0; i < 2; i++)
        MPI_Isend(&rank, 1, MPI_INT, rank ^ 1, i, WORLD, &requests[i]);
    for (int i = 0; i < 2; i++) {
        MPI_Recv(&got, 1, MPI_INT, rank ^ 1, i, WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"threads-without-events", threads_without_events, MPI_THREAD_MULTIPLE},
        {"overlapping-file-collectives", overlapping_file_collectives},
        {"waits-in-turn", waits_in_turn},
        {0},
    };
    return run_scenario(scenarios, argc, argv);
}
