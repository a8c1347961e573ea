#include "history/attributes.h"

const char *clew_reduction_name(guint32 reduction) {
    static const char *const names[] = {
        NULL,          "an operation of the program's own",
        "MPI_MAX",     "MPI_MIN",
        "MPI_SUM",     "MPI_PROD",
        "MPI_LAND",    "MPI_BAND",
        "MPI_LOR",     "MPI_BOR",
        "MPI_LXOR",    "MPI_BXOR",
        "MPI_MINLOC",  "MPI_MAXLOC",
        "MPI_REPLACE", "MPI_NO_OP",
    };
    return reduction < G_N_ELEMENTS(names) ? names[reduction] : NULL;
}
