/* Numbers the call sites, datatypes and communicators, and describes each in the stream when it is
 * first met. Callers hold the tracer's lock. */
#pragma once

#include <mpi.h>
#include <stdint.h>

uint32_t clew_site_number(const void *return_address);
uint32_t clew_datatype_number(MPI_Datatype datatype);
uint32_t clew_comm_number(MPI_Comm comm);

/* MPI hands a freed handle out again, for something else. */
void clew_forget_datatype(MPI_Datatype datatype);
void clew_forget_comm(MPI_Comm comm);

/* Handles are integers in some MPIs and pointers in others. */
#define CLEW_HANDLE_BITS(handle) ((uint64_t)(uintptr_t)(handle))
