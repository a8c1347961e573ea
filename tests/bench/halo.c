/* A periodic two-dimensional halo exchange. Prints how many MPI calls all ranks made in its loop.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDES = 4, EDGE = 64, STEPS_PER_SUM = 10 };

static void exchange(MPI_Comm grid, const int neighbours[SIDES]) {
    static double out[SIDES][EDGE];
    static double in[SIDES][EDGE];
    MPI_Request requests[2 * SIDES];
    MPI_Status statuses[2 * SIDES];
    for (int side = 0; side < SIDES; side++)
        MPI_Irecv(in[side], EDGE, MPI_DOUBLE, neighbours[side], side ^ 1, grid, &requests[side]);
    for (int side = 0; side < SIDES; side++)
        MPI_Isend(out[side], EDGE, MPI_DOUBLE, neighbours[side], side, grid,
                  &requests[SIDES + side]);
    MPI_Waitall(2 * SIDES, requests, statuses);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    int size;
    int rank;
    int dimensions[2] = {0};
    int neighbours[SIDES];
    MPI_Comm grid;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Dims_create(size, 2, dimensions);
    MPI_Cart_create(MPI_COMM_WORLD, 2, dimensions, (int[]){1, 1}, 0, &grid);
    MPI_Cart_shift(grid, 0, 1, &neighbours[0], &neighbours[1]);
    MPI_Cart_shift(grid, 1, 1, &neighbours[2], &neighbours[3]);
    for (long step = 1; step <= steps; step++) {
        double residual = 0;
        exchange(grid, neighbours);
        if (step % STEPS_PER_SUM == 0)
            MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_SUM, grid);
    }
    if (rank == 0)
        printf("%ld\n", size * (steps * (2 * SIDES + 1) + steps / STEPS_PER_SUM));
    MPI_Comm_free(&grid);
    return MPI_Finalize();
}
