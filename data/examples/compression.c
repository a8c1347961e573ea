/* An array lies one element to a rank. Its non-zero elements move to the front.
 * With --bug the destination is kept in too few bits. The run still ends, and every message that is
 * read looks right; only those that nobody reads give it away. */
#include "options.h"

/* About five in eight elements are not zero. */
static int element_of(int rank) {
    return (rank * 11 + 3) % 8 < 5 ? rank + 1 : 0;
}

static int non_zeros_before(int rank) {
    int count = 0;
    for (int other = 0; other < rank; other++)
        count += element_of(other) != 0;
    return count;
}

int main(int argc, char **argv) {
    Options options = start(argc, argv);
    int element = element_of(options.rank);
    int packed = 0;
    int destination = narrowed(&options, non_zeros_before(options.rank));
    int length = non_zeros_before(options.size);
    bool receives = options.rank < length && narrowed(&options, options.rank) == options.rank;
    MPI_Request sent;

    MPI_Isend(&element, 1, MPI_INT, element ? destination : MPI_PROC_NULL, 0, MPI_COMM_WORLD,
              &sent);
    if (receives)
        MPI_Recv(&packed, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&sent, MPI_STATUS_IGNORE);

    if (options.rank == 0)
        printf("%d of %d elements are not zero\n", length, options.size);
    MPI_Finalize();
    return 0;
}
