/* Names datatypes, with the parts from which their type signature follows. */
#pragma once

#include "stream/table.h"

#include <mpi.h>

extern ClewTable clew_datatypes __attribute__((visibility("hidden")));

const ClewEntry *clew_define_datatype(MPI_Datatype datatype);
void clew_forget_datatype(MPI_Datatype datatype);

static inline ClewEntry *clew_datatype_entry(MPI_Datatype datatype) {
    return clew_table_get(&clew_datatypes, CLEW_KEY(datatype), &clew_datatypes);
}

static inline const ClewEntry *clew_datatype(MPI_Datatype datatype) {
    const ClewEntry *entry = clew_datatype_entry(datatype);
    return CLEW_USUALLY(entry->is_defined) ? entry : clew_define_datatype(datatype);
}
