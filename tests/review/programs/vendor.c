/* Stands for a library with a fault that its users cannot mend. */
#include "vendor.h"

#include <mpi.h>

void vendor_notify(void) {
    static MPI_Request request;
    MPI_Ibarrier(MPI_COMM_SELF, &request);
}
