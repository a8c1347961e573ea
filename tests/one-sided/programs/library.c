/* Stands for a library such as HDF5: it is built without debug information. */
#include "library.h"

void write_in_library(MPI_File file) {
    MPI_File_write_at(file, 0, &(int){1}, 1, MPI_INT, MPI_STATUS_IGNORE);
}
