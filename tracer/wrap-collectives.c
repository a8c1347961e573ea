/* Broadcast, barrier and the reductions. */
#include "calls.h"

#include <stddef.h>

#define SPREAD(...) __VA_ARGS__

#define WRAP_COLLECTIVE(blocking, starting, parameters, arguments, root, op, count, datatype)      \
    CLEW_WRAPPER MPI_##blocking parameters {                                                       \
        clew_enter(CLEW_CALLER(blocking),                                                          \
                   &(ClewMessage){comm, root, reduction_number(op), count, datatype}, 1);          \
        if (!clew_yields)                                                                          \
            return clew_leave(PMPI_##blocking arguments);                                          \
        MPI_Request request;                                                                       \
        int error = PMPI_##starting(SPREAD arguments, &request);                                   \
        return clew_leave(clew_wait_yielding(error, &request, MPI_STATUS_IGNORE));                 \
    }

#define WRAP_REDUCTION(blocking, starting)                                                         \
    WRAP_COLLECTIVE(                                                                               \
        blocking, starting,                                                                        \
        (const void *in, void *out, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm),   \
        (in, out, count, datatype, op, comm), MPI_PROC_NULL, op, count, datatype)

/* 0 for none, then the predefined ones, then one number for all of the user's. */
static int reduction_number(MPI_Op op) {
    const MPI_Op known[] = {MPI_OP_NULL, MPI_MAX,    MPI_MIN,   MPI_SUM, MPI_PROD,
                            MPI_LAND,    MPI_BAND,   MPI_LOR,   MPI_BOR, MPI_LXOR,
                            MPI_BXOR,    MPI_MINLOC, MPI_MAXLOC};
    int number = 0;
    while ((size_t)number < sizeof known / sizeof(MPI_Op) && known[number] != op)
        number++;
    return number;
}

static int own_count(const int counts[], MPI_Comm comm) {
    int rank;
    return counts && comm != MPI_COMM_NULL && PMPI_Comm_rank(comm, &rank) == MPI_SUCCESS
               ? counts[rank]
               : 0;
}

WRAP_COLLECTIVE(Barrier, Ibarrier, (MPI_Comm comm), (comm), MPI_PROC_NULL, MPI_OP_NULL, 0,
                MPI_DATATYPE_NULL)
WRAP_COLLECTIVE(Bcast, Ibcast,
                (void *buf, int count, MPI_Datatype datatype, int root, MPI_Comm comm),
                (buf, count, datatype, root, comm), root, MPI_OP_NULL, count, datatype)
WRAP_COLLECTIVE(Reduce, Ireduce,
                (const void *in, void *out, int count, MPI_Datatype datatype, MPI_Op op, int root,
                 MPI_Comm comm),
                (in, out, count, datatype, op, root, comm), root, op, count, datatype)
WRAP_COLLECTIVE(Reduce_scatter, Ireduce_scatter,
                (const void *in, void *out, const int counts[], MPI_Datatype datatype, MPI_Op op,
                 MPI_Comm comm),
                (in, out, counts, datatype, op, comm), MPI_PROC_NULL, op, own_count(counts, comm),
                datatype)
WRAP_REDUCTION(Allreduce, Iallreduce)
WRAP_REDUCTION(Scan, Iscan)
WRAP_REDUCTION(Exscan, Iexscan)
WRAP_REDUCTION(Reduce_scatter_block, Ireduce_scatter_block)
