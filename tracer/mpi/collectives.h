/* Records a collective's entry, reading only the arguments that MPI reads on this rank. */
#pragma once

#include "mpi/calls.h"

/* Which entries of an array of counts make up an amount. */
typedef enum {
    CLEW_SPAN_NOTHING,
    CLEW_SPAN_SCALAR,
    CLEW_SPAN_OWN,
    CLEW_SPAN_GROUP,
    CLEW_SPAN_PEERS,
    CLEW_SPAN_SOURCES,
    CLEW_SPAN_DESTINATIONS,
} ClewSpan;

typedef struct {
    ClewSpan span;
    MPI_Count count;
    MPI_Datatype datatype;
    const void *counts;
    size_t count_size;
    const MPI_Datatype *datatypes; /* or NULL if all have `datatype` */
} ClewAmount;

typedef enum { CLEW_AMONG_ALL, CLEW_FROM_ROOT, CLEW_TO_ROOT } ClewDirection;

typedef struct {
    MPI_Comm comm;
    ClewDirection direction;
    int root;
    MPI_Op reduction;
    ClewAmount sent;
    ClewAmount received;
} ClewCollective;

void clew_enter_collective(ClewCaller *caller, const ClewCollective *collective);
void clew_enter_fence(ClewCaller *caller, MPI_Win window);
