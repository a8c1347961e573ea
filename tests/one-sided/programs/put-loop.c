/* A correct run of about so many one-sided events on two ranks: put-loop KIND EVENTS. The kind
 * `stencil` prints the seconds of a sweep through a window instead. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N_CELLS = 1 << 22, SIDE = 1 << 10, PUTS_AN_EPOCH = 8 };

static MPI_Win window;
static double *cells;
static int peer;

/* With a stride, no two puts have the same place. */
static void put(long step, long stride) {
    for (long i = 0; i < PUTS_AN_EPOCH; i++)
        MPI_Put(cells + i, 1, MPI_DOUBLE, peer,
                PUTS_AN_EPOCH + (step * stride + i) % (N_CELLS - PUTS_AN_EPOCH), 1, MPI_DOUBLE,
                window);
}

static void run_epoch(const char *kind, long step, MPI_Group group) {
    if (strcmp(kind, "lock") == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        peer = 0;
        put(step, 0);
        MPI_Win_unlock(0, window);
    } else if (strcmp(kind, "post") == 0) {
        MPI_Win_post(group, 0, window);
        MPI_Win_start(group, 0, window);
        put(step, 0);
        MPI_Win_complete(window);
        MPI_Win_wait(window);
    } else {
        put(step, strcmp(kind, "scattered") == 0 ? PUTS_AN_EPOCH * 7919L : 0);
        MPI_Win_fence(0, window);
    }
}

static void sweep(long n_steps) {
    double start = MPI_Wtime();
    for (long step = 0; step < n_steps; step++) {
        const double *old = cells + step % 2 * SIDE * SIDE;
        double *new = cells + (step + 1) % 2 * SIDE *SIDE;
        MPI_Put(old + SIDE, SIDE, MPI_DOUBLE, peer, old - cells, SIDE, MPI_DOUBLE, window);
        MPI_Win_fence(0, window);
        for (long i = SIDE + 1; i < (SIDE - 1L) * SIDE; i++)
            new[i] = 0.25 * (old[i - 1] + old[i + 1] + old[i - SIDE] + old[i + SIDE]);
        MPI_Win_fence(0, window);
    }
    if (peer)
        printf("%.3f\n", MPI_Wtime() - start);
}

int main(int argc, char **argv) {
    MPI_Group world;
    MPI_Group group;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &peer);
    peer = 1 - peer;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &peer, &group);
    MPI_Win_allocate(N_CELLS * sizeof *cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &cells,
                     &window);
    memset(cells, 0, N_CELLS * sizeof *cells);
    MPI_Win_fence(0, window);
    long count = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "stencil") == 0)
        sweep(count);
    else
        for (long step = 0; step < count / 2 / (PUTS_AN_EPOCH + 2); step++)
            run_epoch(argv[1], step, group);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
