/* Heat spreads round a ring of ranks. Each switch makes one rank go wrong in step 11, and leaves
 * every message's envelope right:
 *   --bug    a cell is kept in a float, which spoils its last digits
 *   --nan    a cell is divided by a weight of zero
 *   --reuse  a send buffer is filled again before its wait */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

enum { N = 16, N_STEPS = 20, BAD_STEP = 11 };

static void exchange(double *u, int left, int right, int reuses_buffer) {
    double edges[2] = {u[1], u[N]};
    MPI_Request sent[2];
    MPI_Isend(&edges[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &sent[0]);
    MPI_Isend(&edges[1], 1, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &sent[1]);
    if (reuses_buffer)
        edges[0] = u[2];
    MPI_Recv(&u[N + 1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(&u[0], 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&sent[0], MPI_STATUS_IGNORE);
    MPI_Wait(&sent[1], MPI_STATUS_IGNORE);
}

/* Returns the sum of the squares of the changes. */
static double relax(double *u) {
    double residual = 0;
    double before = u[0];
    for (int i = 1; i <= N; i++) {
        double change = (before - 2 * u[i] + u[i + 1]) / 3;
        before = u[i];
        u[i] += change;
        residual += change * change;
    }
    return residual;
}

int main(int argc, char **argv) {
    int rank;
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    double seconds = -MPI_Wtime();
    double residual = 0;
    double u[N + 2] = {0};
    for (int i = 1; i <= N; i++)
        u[i] = (rank * N + i) % 7;

    for (int step = 0; step < N_STEPS; step++) {
        const char *fault = argc > 1 && rank == size / 2 && step == BAD_STEP ? argv[1] : "";
        double weight = strcmp(fault, "--nan") == 0 ? 0 : 1;
        u[1] = u[1] * weight / weight;
        if (strcmp(fault, "--bug") == 0)
            u[1] = (float)u[1];
        exchange(u, (rank + size - 1) % size, (rank + 1) % size, strcmp(fault, "--reuse") == 0);
        residual = relax(u);
        MPI_Allreduce(MPI_IN_PLACE, &residual, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }

    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("residual %.15g after %.3f s\n", residual, seconds);
    MPI_Finalize();
    return 0;
}
