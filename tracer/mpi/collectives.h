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

static inline MPI_Count clew_count_at(const ClewAmount *amount, int i) {
    return amount->count_size == sizeof(int) ? ((const int *)amount->counts)[i]
                                             : ((const MPI_Count *)amount->counts)[i];
}

typedef struct {
    uintptr_t handle; /* of its communicator or window */
    int root;
    MPI_Op reduction;
    ClewAmount sent;
    ClewAmount received;
} ClewCollective;

void clew_enter_collective(ClewCaller *caller, const ClewCollective *collective);

uint64_t clew_reduction_code(MPI_Op reduction);

static inline bool clew_has_root(const ClewFunction *function) {
    return function->flow == CLEW_FLOW_FROM_ROOT || function->flow == CLEW_FLOW_TO_ROOT;
}
