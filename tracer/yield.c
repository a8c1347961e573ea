#include "yield.h"

int clew_yielding_wait(int error, MPI_Request *request, MPI_Status *status) {
    int done = 0;
    return error != MPI_SUCCESS ? error : CLEW_POLL_UNTIL(done, PMPI_Test(request, &done, status));
}

void clew_yield_until_arrival(const ClewMessage *wanted) {
    int found = 0;
    if (wanted->count >= 0 && wanted->datatype != MPI_DATATYPE_NULL)
        CLEW_POLL_UNTIL(
            found, PMPI_Iprobe(wanted->peer, wanted->tag, wanted->comm, &found, MPI_STATUS_IGNORE));
}
