#include <mpi.h>

void meet(void);

void meet(void) {
    MPI_Barrier(MPI_COMM_WORLD);
}
