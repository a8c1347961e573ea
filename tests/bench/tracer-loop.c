/* One rank sends to itself, and prints the nanoseconds that a call took. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    int in;
    int out = 0;
    double start = MPI_Wtime();
    for (long i = 0; i < rounds; i++) {
        MPI_Request request;
        MPI_Irecv(&in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Send(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    printf("ns-per-call %.1f\n", (MPI_Wtime() - start) * 1e9 / (3.0 * (double)rounds));
    return MPI_Finalize();
}
