/* Collectives that cross the cut. A rank within it has to get through while the others never enter,
 * or enter only after they are continued. */
#pragma once

#include "messages.h"
#include "mpi/collectives.h"

/* Any collective's arguments, by their names in the table of calls. */
typedef struct {
    ClewFunctionId function; /* the blocking form */
    size_t count_size;
    size_t displacement_size;

    MPI_Comm comm;
    int root;
    MPI_Op op;
    void *buffer;
    MPI_Count count;
    MPI_Datatype datatype;
    const void *sendbuf;
    MPI_Count sendcount;
    MPI_Datatype sendtype;
    void *recvbuf;
    MPI_Count recvcount;
    MPI_Datatype recvtype;
    const void *sendcounts, *senddispls, *sendplaces, *sendtypes;
    const void *recvcounts, *recvdispls, *recvplaces, *recvtypes;
} ClewDetour;

typedef enum {
    CLEW_ROUTE_AS_GIVEN,
    CLEW_ROUTE_IMMEDIATE, /* by MPI's own non-blocking form, which the other members use too */
    CLEW_ROUTE_DETOUR,
} ClewRoute;

/* Takes the call's turn. `tag` is for clew_start_detour(). */
ClewRoute clew_turn_take_collective(ClewTurn *turn, const ClewDetour *call, int *tag);

int clew_start_detour(const ClewDetour *call, int tag, MPI_Request *request);
