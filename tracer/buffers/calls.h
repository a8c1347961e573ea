/* What the wrappers do about buffers. Each function takes the lock itself. */
#pragma once

#include "buffers/requests.h"
#include "buffers/settings.h"
#include "mpi/collectives.h"

typedef struct {
    const void *address;
    MPI_Count count;
    MPI_Datatype datatype;
    bool is_used; /* not with MPI_PROC_NULL */
} ClewMessageBuffer;

/* Whether a collective's buffer has one part, or one for each rank that it is for or from. */
typedef enum { CLEW_PARTS_NONE, CLEW_PARTS_ONE, CLEW_PARTS_EACH, CLEW_PARTS_GROUP } ClewParts;

typedef struct {
    const void *address;
    ClewParts parts;
    const void *offsets; /* or NULL if the parts follow each other */
    size_t offset_size;
} ClewCollectiveBuffer;

/* With the lock held. It has a reference to its layout. `message` may be NULL. */
ClewBuffer clew_describe_buffer(const ClewMessageBuffer *message);

/* These follow the call's entry. They return what has to be closed after its leave, or NULL. Either
 * message may be NULL. */
ClewTransfer *clew_open_message(const ClewCaller *caller, const ClewMessageBuffer *out,
                                const ClewMessageBuffer *in, int n_partitions);
ClewTransfer *clew_open_send(const ClewCaller *caller, const ClewMessageBuffer *out);
ClewTransfer *clew_open_receive(const ClewCaller *caller, const ClewMessageBuffer *in);
ClewTransfer *clew_open_collective(const ClewCaller *caller, const ClewCollective *collective,
                                   MPI_Comm comm, const ClewCollectiveBuffer buffers[2]);

/* With the lock held: starts it unless the call only prepares, and keeps it if there is more to do.
 */
ClewTransfer *clew_open_transfer(const ClewCaller *caller, ClewTransfer *transfer);

/* After a blocking call. `status` may be NULL. */
void clew_close_transfer(ClewTransfer *transfer, int error, const MPI_Status *status);
