/* Every message of the program goes through these. */
#include "../wrapped.h"

#include <mpi.h>

void net_send(int value, int to) {
    MPI_Send(&value, 1, MPI_INT, to, 0, MPI_COMM_WORLD);
}

int net_receive(int from) {
    int value;
    MPI_Recv(&value, 1, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return value;
}
