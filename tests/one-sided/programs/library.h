#pragma once

#include <mpi.h>

void write_in_library(MPI_File file);
