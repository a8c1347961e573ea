/* Loads and stores that come too soon, on two ranks, for the module `access`. */
#include "scenarios.h"

#include <pthread.h>
#include <stdatomic.h>

static int grid[8][8];
static volatile int sink;

static void early_load(void) {
    MPI_Request request;
    if (rank == 1) {
        MPI_Send(grid[0], 2, MPI_INT, 0, 0, WORLD);
        return;
    }
    MPI_Irecv(grid[0], 8, MPI_INT, 1, 0, WORLD, &request);
    sink = grid[0][faulty ? 1 : 2]; /* load */
    for (int done = 0; !done;)
        MPI_Request_get_status(request, &done, IGNORE);
    sink = grid[0][0];
    MPI_Wait(&request, IGNORE);
}

/* A column is under way while the others are worked on. */
static void early_store(void) {
    MPI_Datatype column;
    MPI_Request request;
    MPI_Type_vector(8, 1, 8, MPI_INT, &column);
    MPI_Type_commit(&column);
    if (rank == 0) {
        MPI_Isend(&grid[0][7], 1, column, 1, 0, WORLD, &request);
        for (int i = 0; i < 8; i++)
            for (int k = 0; k < 7 + (faulty && i == 5); k++)
                grid[i][k] = grid[i][7] + sink; /* store */
        MPI_Wait(&request, IGNORE);
    } else {
        MPI_Recv(grid, 8, MPI_INT, 0, 0, WORLD, IGNORE);
    }
    MPI_Type_free(&column);
}

static void copied_origin(void) {
    static int got[4];
    MPI_Win_fence(0, window);
    if (rank == 0)
        MPI_Get(got + 2, 2, MPI_INT, 1, 0, 2, MPI_INT, window);
    memcpy(grid, got, (faulty ? 3 : 2) * sizeof *got); /* copy */
    MPI_Win_fence(0, window);
}

/* Rank 1 sweeps the inside of its window, column by column, while a ghost cell is written. */
static void ghost_cell(void) {
    MPI_Win_fence(0, window);
    if (rank == 0)
        MPI_Put(grid, 1, MPI_INT, 1, 5 * 8 + (faulty ? 6 : 7), 1, MPI_INT, window);
    for (int k = 1; rank == 1 && k < 7; k++)
        for (int i = 1; i < 7; i++)
            sink = cells[8 * i + k]; /* ghost */
    MPI_Win_fence(0, window);
    sink = cells[5 * 8 + 7];
}

static void *store_cell(void *place) {
    static atomic_int n_stores;
    *(int *)place = atomic_fetch_add(&n_stores, 1); /* thread */
    return NULL;
}

static void other_thread(void) {
    static int got;
    pthread_t thread;
    MPI_Win_fence(0, window);
    if (rank == 0)
        MPI_Get(&got, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
    pthread_create(&thread, NULL, store_cell, cells + !faulty);
    pthread_join(thread, NULL);
    MPI_Win_fence(0, window);
}

/* Nothing but the window's end follows. */
static void last_store(void) {
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
        MPI_Put(grid, 1, MPI_INT, 1, 0, 1, MPI_INT, window);
        MPI_Win_unlock(1, window);
    }
    MPI_Comm copy = MPI_COMM_NULL;
    if (!faulty)
        MPI_Comm_dup(WORLD, &copy);
    if (rank == 1)
        cells[0] = 1; /* last */
    if (!faulty)
        MPI_Comm_free(&copy);
}

static void no_store(void) {
    MPI_Win_fence(0, window);
    if (faulty && rank == 0)
        cells[3] = 1;
    MPI_Win_fence(MPI_MODE_NOSTORE, window); /* no store */
}

static void add(void *in, void *sum, int *n, MPI_Datatype *type) {
    (void)type;
    for (int i = 0; i < *n; i++)
        ((int *)sum)[i] += ((const int *)in)[i];
}

static void own_reduction(void) {
    MPI_Op op;
    MPI_Request request;
    MPI_Op_create(add, 1, &op);
    MPI_Iallreduce(grid[0], grid[1], 8, MPI_INT, op, WORLD, &request);
    for (int done = 0; !done;)
        MPI_Test(&request, &done, IGNORE);
    MPI_Op_free(&op);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"load", early_load},   {"store", early_store},       {"copy", copied_origin},
        {"ghost", ghost_cell},  {"thread", other_thread},     {"last", last_store},
        {"no-store", no_store}, {"reduction", own_reduction}, {0}};
    return run_scenarios(argc, argv, scenarios);
}
