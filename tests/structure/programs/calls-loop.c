/* Calls an empty routine, and prints the nanoseconds that a call took. */
#include <mpi.h>
#include <stdio.h>

enum { CALLS = 2000000 };

__attribute__((noinline)) static void nothing(void) {
    __asm__ volatile("");
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    double start = MPI_Wtime();
    for (int i = 0; i < CALLS; i++)
        nothing();
    printf("ns-per-call %.1f\n", (MPI_Wtime() - start) * 1e9 / CALLS);
    return MPI_Finalize();
}
