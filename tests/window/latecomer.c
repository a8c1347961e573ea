/* Three ranks pass values around through wrappers. At the end rank 1 waits for rank 2, for longer
 * than all ranks together can have waited before. Rank 1 prints the line on which it does. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { RANKS = 3, STEPS = 5, WAITING = 1, LATE = 2 };

static void put(double value, int peer) {
    MPI_Send(&value, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD);
}

static double get(int peer) {
    double value;
    MPI_Recv(&value, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return value;
}

static double largest(double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double start = MPI_Wtime();
    double elapsed = 0;
    for (int step = 0; step < STEPS; step++) {
        double own = MPI_Wtime() - start;
        if (rank == 0)
            put(own, 1);
        get((rank + RANKS - 1) % RANKS);
        if (rank > 0)
            put(own, (rank + 1) % RANKS);
        elapsed = largest(own);
    }
    if (rank == LATE) {
        usleep((useconds_t)(1e6 * (0.7 + RANKS * elapsed)));
        put(elapsed, WAITING);
    } else if (rank == WAITING) {
        printf("%d %f\n", __LINE__, get(LATE));
    }
    MPI_Finalize();
}
