/* The start and end of MPI, and of the objects that the stream names. */
#include "calls.h"
#include "names.h"

#include <stddef.h>

static int started(int error) {
    if (error == MPI_SUCCESS)
        clew_start_tracing();
    return error;
}

CLEW_WRAPPER MPI_Init(int *argc, char ***argv) {
    return started(PMPI_Init(argc, argv));
}

CLEW_WRAPPER MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    return started(PMPI_Init_thread(argc, argv, required, provided));
}

CLEW_WRAPPER MPI_Finalize(void) {
    clew_enter(CLEW_CALLER(Finalize), NULL, 0);
    int error = clew_leave(PMPI_Finalize());
    clew_stop_tracing();
    return error;
}

CLEW_WRAPPER MPI_Abort(MPI_Comm comm, int code) {
    clew_enter(CLEW_CALLER(Abort), NULL, 0);
    return clew_leave(PMPI_Abort(comm, code));
}

/* Communicators with the same members are told apart by the order in which they were made. */
static int made_comm(int error, const MPI_Comm *comm) {
    if (error == MPI_SUCCESS && *comm != MPI_COMM_NULL && clew_lock()) {
        clew_comm_number(*comm);
        clew_unlock();
    }
    return error;
}

CLEW_WRAPPER MPI_Comm_dup(MPI_Comm comm, MPI_Comm *made) {
    return made_comm(PMPI_Comm_dup(comm, made), made);
}

CLEW_WRAPPER MPI_Comm_split(MPI_Comm comm, int colour, int key, MPI_Comm *made) {
    return made_comm(PMPI_Comm_split(comm, colour, key, made), made);
}

CLEW_WRAPPER MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm *made) {
    return made_comm(PMPI_Comm_create(comm, group, made), made);
}

CLEW_WRAPPER MPI_Comm_free(MPI_Comm *comm) {
    if (comm && clew_lock()) {
        clew_forget_comm(*comm);
        clew_unlock();
    }
    return PMPI_Comm_free(comm);
}

CLEW_WRAPPER MPI_Type_free(MPI_Datatype *datatype) {
    if (datatype && clew_lock()) {
        clew_forget_datatype(*datatype);
        clew_unlock();
    }
    return PMPI_Type_free(datatype);
}
