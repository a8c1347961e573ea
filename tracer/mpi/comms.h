/* Names communicators and windows so that a reader can tell which are the same on other ranks,
 * without any message between the tracers. */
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

/* `model` has the members and the topology, and may be the parent if the new one is not ready. */
const ClewEntry *clew_define_comm(MPI_Comm comm, MPI_Comm model, ClewLineage lineage);
void clew_define_window(MPI_Win window, MPI_Comm comm);

static inline ClewEntry *clew_comm_entry(MPI_Comm comm) {
    return clew_table_get(&clew_comms, CLEW_KEY(comm), &clew_comms);
}

static inline const ClewEntry *clew_comm(MPI_Comm comm) {
    const ClewEntry *entry = clew_comm_entry(comm);
    return CLEW_USUALLY(entry->is_defined)
               ? entry
               : clew_define_comm(comm, comm, (ClewLineage){MPI_COMM_NULL, 0});
}

const ClewEntry *clew_window(MPI_Win window);
