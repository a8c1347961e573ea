/* Neither MPICH 4.0 nor Open MPI 4.1 ever cancels a send, though MPI allows it. So this program
 * puts a synchronous send beneath the tracer that never leaves, and that can be cancelled. */
#include "scenario.h"

static MPI_Request held;

static int report_cancelled(void *unused __attribute__((unused)), MPI_Status *status) {
    MPI_Status_set_elements(status, MPI_BYTE, 0);
    return MPI_Status_set_cancelled(status, 1);
}

static int release(void *unused __attribute__((unused))) {
    return MPI_SUCCESS;
}

static int cancel(void *unused __attribute__((unused)), int is_complete __attribute__((unused))) {
    return MPI_SUCCESS;
}

int PMPI_Issend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
                MPI_Request *request) {
    (void)buf, (void)count, (void)datatype, (void)dest, (void)tag, (void)comm;
    MPI_Grequest_start(report_cancelled, release, cancel, NULL, &held);
    *request = held;
    return MPI_Grequest_complete(held);
}

static int was_cancelled(MPI_Request *request) {
    MPI_Status status;
    int flag;
    MPI_Cancel(request);
    MPI_Wait(request, &status);
    MPI_Test_cancelled(&status, &flag);
    return flag;
}

/* The first send is cancelled. The second has been received by then, so it is a message. */
static void sends(void) {
    MPI_Request request;
    MPI_Issend(&rank, 1, MPI_INT, right, 0, WORLD, &request);
    EXPECT(was_cancelled(&request));
    int id = new_id();
    MPI_Isend(&id, 1, MPI_INT, right, 0, WORLD, &request);
    receive_id(left, 0, WORLD);
    MPI_Barrier(WORLD);
    EXPECT(!was_cancelled(&request));
}

int main(int argc, char **argv) {
    return run_scenario((const Scenario[]){{"sends", sends}, {0}}, argc, argv);
}
