/* One rank sends to itself from eight frames deep, and prints the nanoseconds that a call took.
 * Usage: tracer-loop ROUNDS [funneled|serialized|multiple] */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With main() and exchange(), these make eight. */
enum { FRAMES_BETWEEN = 6 };

__attribute__((noinline)) static double exchange(long rounds) {
    double in;
    double out = 0;
    double start = MPI_Wtime();
    for (long i = 0; i < rounds; i++) {
        MPI_Request request;
        MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return MPI_Wtime() - start;
}

__attribute__((noinline)) static double descend(int depth, long rounds) {
    volatile double seconds = depth > 1 ? descend(depth - 1, rounds) : exchange(rounds);
    return seconds;
}

int main(int argc, char **argv) {
    const char *level = argc > 2 ? argv[2] : "single";
    if (strcmp(level, "single") == 0)
        MPI_Init(&argc, &argv);
    else
        MPI_Init_thread(&argc, &argv,
                        strcmp(level, "funneled") == 0     ? MPI_THREAD_FUNNELED
                        : strcmp(level, "serialized") == 0 ? MPI_THREAD_SERIALIZED
                                                           : MPI_THREAD_MULTIPLE,
                        &(int){0});
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    printf("ns-per-call %.1f\n", descend(FRAMES_BETWEEN, rounds) * 1e9 / (3.0 * (double)rounds));
    return MPI_Finalize();
}
