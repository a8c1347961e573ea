/* Point-to-point calls. */
#include "calls.h"

#define WRAP_SEND(blocking, starting)                                                              \
    CLEW_WRAPPER MPI_##blocking(const void *buf, int count, MPI_Datatype datatype, int dest,       \
                                int tag, MPI_Comm comm) {                                          \
        clew_enter(CLEW_CALLER(blocking), &(ClewMessage){comm, dest, tag, count, datatype}, 1);    \
        if (!clew_yields)                                                                          \
            return clew_leave(PMPI_##blocking(buf, count, datatype, dest, tag, comm));             \
        MPI_Request request;                                                                       \
        int error = PMPI_##starting(buf, count, datatype, dest, tag, comm, &request);              \
        return clew_leave(clew_wait_yielding(error, &request, MPI_STATUS_IGNORE));                 \
    }                                                                                              \
    CLEW_WRAPPER MPI_##starting(const void *buf, int count, MPI_Datatype datatype, int dest,       \
                                int tag, MPI_Comm comm, MPI_Request *request) {                    \
        clew_enter(CLEW_CALLER(starting), &(ClewMessage){comm, dest, tag, count, datatype}, 1);    \
        return clew_leave_with_request(                                                            \
            PMPI_##starting(buf, count, datatype, dest, tag, comm, request), request);             \
    }

WRAP_SEND(Send, Isend)
WRAP_SEND(Ssend, Issend)
WRAP_SEND(Bsend, Ibsend)
WRAP_SEND(Rsend, Irsend)

static int receive(void *buf, const ClewMessage *wanted, MPI_Status *status) {
    if (!clew_yields || wanted->peer == MPI_PROC_NULL)
        return PMPI_Recv(buf, wanted->count, wanted->datatype, wanted->peer, wanted->tag,
                         wanted->comm, status);
    MPI_Request request;
    int error = PMPI_Irecv(buf, wanted->count, wanted->datatype, wanted->peer, wanted->tag,
                           wanted->comm, &request);
    return clew_wait_yielding(error, &request, status);
}

CLEW_WRAPPER MPI_Recv(void *buf, int count, MPI_Datatype datatype, int source, int tag,
                      MPI_Comm comm, MPI_Status *status) {
    MPI_Status own = {0};
    status = status == MPI_STATUS_IGNORE ? &own : status;
    ClewMessage wanted = {comm, source, tag, count, datatype};
    clew_enter(CLEW_CALLER(Recv), &wanted, 1);
    return clew_leave_with_status(receive(buf, &wanted, status), status);
}

CLEW_WRAPPER MPI_Irecv(void *buf, int count, MPI_Datatype datatype, int source, int tag,
                       MPI_Comm comm, MPI_Request *request) {
    clew_enter(CLEW_CALLER(Irecv), &(ClewMessage){comm, source, tag, count, datatype}, 1);
    return clew_leave_with_request(PMPI_Irecv(buf, count, datatype, source, tag, comm, request),
                                   request);
}

CLEW_WRAPPER MPI_Sendrecv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest,
                          int sendtag, void *recvbuf, int recvcount, MPI_Datatype recvtype,
                          int source, int recvtag, MPI_Comm comm, MPI_Status *status) {
    MPI_Status own = {0};
    status = status == MPI_STATUS_IGNORE ? &own : status;
    ClewMessage halves[] = {{comm, dest, sendtag, sendcount, sendtype},
                            {comm, source, recvtag, recvcount, recvtype}};
    clew_enter(CLEW_CALLER(Sendrecv), halves, 2);
    if (!clew_yields)
        return clew_leave_with_status(PMPI_Sendrecv(sendbuf, sendcount, sendtype, dest, sendtag,
                                                    recvbuf, recvcount, recvtype, source, recvtag,
                                                    comm, status),
                                      status);
    MPI_Request request;
    int error = PMPI_Isend(sendbuf, sendcount, sendtype, dest, sendtag, comm, &request);
    error = error == MPI_SUCCESS ? receive(recvbuf, &halves[1], status) : error;
    return clew_leave_with_status(clew_wait_yielding(error, &request, MPI_STATUS_IGNORE), status);
}
