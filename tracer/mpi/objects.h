/* Records the calls that make and free objects, and those on windows and files. The table of
 * functions says what kind of object a handle is. */
#pragma once

#include "mpi/calls.h"
#include "mpi/comms.h"

/* How the leader of one group reaches the other's, in MPI_Intercomm_create. */
typedef struct {
    int leader;
    MPI_Comm comm;
    int peer;
    int tag;
} ClewBridge;

typedef struct {
    uintptr_t handle;
    MPI_Comm model; /* see clew_define_object(); MPI_COMM_NULL if nothing was made */
    ClewLineage lineage;
} ClewMade;

#define CLEW_NOTHING_MADE ((ClewMade){.model = MPI_COMM_NULL})

/* `bridge` may be NULL, and so may `request`. The first returns the communicator's number. */
uint32_t clew_enter_creation(ClewCaller *caller, MPI_Comm comm, const ClewBridge *bridge);
int clew_leave_creation(const ClewCaller *caller, int error, ClewMade made,
                        const MPI_Request *request);

/* `target` is as the stream stores it. `group` may be NULL. Returns the object's number. */
uint32_t clew_enter_on_object(ClewCaller *caller, uintptr_t handle, int target,
                              const ClewRanks *group);

/* After a call that frees the object of that number. Returns `error`. */
int clew_forget_object(const ClewCaller *caller, int error, uintptr_t handle, uint32_t number);
