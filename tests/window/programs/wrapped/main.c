/* After three steps the last rank waits for a verdict that nobody sends, and the others for it. */
#include "wrapped.h"

#include <mpi.h>

int main(int argc, char **argv) {
    int rank;
    int n_ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &n_ranks);
    for (int step = 0; step < 3; step++)
        halo_exchange(rank, n_ranks);
    if (rank == n_ranks - 1)
        net_receive(0); /* the verdict */
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
