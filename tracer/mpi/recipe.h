/* What a derived datatype was made from, and the layout that follows from it. */
#pragma once

#include "buffers/layout.h"

#include <mpi.h>

#if MPI_VERSION >= 4
typedef MPI_Count ClewLength;
#else
typedef int ClewLength;
#endif

typedef struct {
    int combiner;
    ClewLength n_integers, n_addresses, n_counts, n_parts;
    int *integers;
    MPI_Aint *addresses;
    MPI_Count *counts;
    MPI_Datatype *parts;
} ClewRecipe;

/* `parts` has the layout of each of the recipe's, or is NULL for a predefined datatype. Returns
 * NULL where it is not known. */
ClewLayout *clew_datatype_layout(MPI_Datatype datatype, const ClewRecipe *recipe,
                                 ClewLayout *const *parts);
