/* Records the arguments that the ranks of a file have to agree on. These come between the call's
 * entry, which gives the object's number, and the real call, which may fail on a mismatch. */
#pragma once

#include "agreement/common.h"

#include <mpi.h>

void clew_note_opening(uint32_t comm, const char *name, int mode);
void clew_note_shared_seek(uint32_t file, MPI_Offset offset, int whence);
void clew_note_representation(uint32_t file, const char *name, MPI_Datatype etype);
