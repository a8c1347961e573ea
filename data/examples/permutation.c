/* Each rank passes its value to another, so that all get one.
 * With --bug the destination is kept in too few bits: the upper ranks get nothing and hang. */
#include "options.h"

int main(int argc, char **argv) {
    Options options = start(argc, argv);
    int stride = options.size % 5 ? 5 : 1;
    int destination = narrowed(&options, (stride * options.rank + 3) % options.size);
    int value = options.rank;
    int received;
    MPI_Request sent;

    MPI_Isend(&value, 1, MPI_INT, destination, 0, MPI_COMM_WORLD, &sent);
    MPI_Recv(&received, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&sent, MPI_STATUS_IGNORE);

    if (options.rank == 0)
        printf("rank 0 now holds the value of rank %d\n", received);
    MPI_Finalize();
    return 0;
}
