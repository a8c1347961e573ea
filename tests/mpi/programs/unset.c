/* A correct program that calls MPI with bytes that were never set: in its buffers, and in the
 * register that optimised code may use for anything instead of a frame pointer. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    MPI_Request request;
    double *volatile block = malloc(2 * sizeof(double));
    MPI_Init(&argc, &argv);
#ifdef __x86_64__
    __asm__ volatile("mov (%0), %%rbp" : : "r"(block) : "rbp");
#endif
    MPI_Irecv(block, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF, &request);
    MPI_Send(block + 1, 1, MPI_DOUBLE, 0, 0, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(block);
    return MPI_Finalize();
}
