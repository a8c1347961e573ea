/* Names communicators, windows and files so that a reader can tell which are the same on other
 * ranks, without any message between the tracers. */
#pragma once

#include "format/stream-format.h"
#include "stream/table.h"

#include <mpi.h>

/* Communicators of the same members and lineage were made in the same order on all ranks. */
typedef struct {
    MPI_Comm parent; /* or MPI_COMM_NULL if the members made it from different ones */
    int tag;
} ClewLineage;

extern ClewTable clew_comms __attribute__((visibility("hidden")));

/* In these, the kind of any communicator is CLEW_OBJECT_COMM. `model` has the members and the
 * topology, and is the parent if the object is no communicator, or not ready. */
const ClewEntry *clew_define_object(ClewObjectKind kind, uintptr_t handle, MPI_Comm model,
                                    ClewLineage lineage);

static inline ClewEntry *clew_object_entry(ClewObjectKind kind, uintptr_t handle) {
    return clew_table_get(&clew_comms, handle, (const char *)&clew_comms + kind);
}

static inline const ClewEntry *clew_comm(MPI_Comm comm) {
    const ClewEntry *entry = clew_object_entry(CLEW_OBJECT_COMM, CLEW_KEY(comm));
    return CLEW_USUALLY(entry->is_defined)
               ? entry
               : clew_define_object(CLEW_OBJECT_COMM, CLEW_KEY(comm), comm,
                                    (ClewLineage){MPI_COMM_NULL, 0});
}

/* An unknown window or file is the null communicator. */
const ClewEntry *clew_object(ClewObjectKind kind, uintptr_t handle);

typedef struct {
    int *ranks;
    int n;
} ClewRanks;

/* Without memory it is empty, and tracing stops. Free its `ranks`. */
ClewRanks clew_new_ranks(int n, int room);

/* The members of a valid group, likewise. */
ClewRanks clew_world_ranks(MPI_Group group);

/* An object that MPI does not know, of some world ranks. Its handle is any that MPI cannot have. */
const ClewEntry *clew_define_set(ClewObjectKind kind, uintptr_t handle, const ClewRanks *members,
                                 int own_rank, int tag);

/* It takes at most n + 3 numbers' room. */
uint8_t *clew_put_ranks(uint8_t *out, const ClewRanks *list);
